#include "learn/q_learning.h"

#include <algorithm>

namespace agon {
namespace {

std::span<const float> ActionValues(QSequences& sequences, int hidden_size, SmallTrainer& network) {
  std::vector<float>& start = sequences.batch.hidden_states;
  start.assign(static_cast<size_t>(sequences.batch.widths[0]) * hidden_size, 0);
  if (!sequences.burn_in.widths.empty()) {
    sequences.burn_in.hidden_states = start;
    network.Forward(sequences.burn_in);
    std::ranges::copy(network.hidden_states().last(start.size()), start.begin());
  }
  network.Forward(sequences.batch);
  return network.output(kActionValuesOutput);
}

}  // namespace

// error = online(s, a) - (reward + gamma * target(s', argmax online(s')))
double LearnActionValues(QSequences sequences, const SmallLayout& layout, double gamma,
                         const AdamOptions& adam, SmallTrainer& online, SmallTrainer& target) {
  const FlushDenormals flush;
  const std::span<const float> targets = ActionValues(sequences, layout.hidden_size(), target);
  const std::span<const float> values = ActionValues(sequences, layout.hidden_size(), online);
  const std::span<float> gradients = online.GradientOf(kActionValuesOutput);

  const size_t actions = layout.actions();
  const int width = sequences.batch.widths[0];
  const int learned_rows = static_cast<int>(sequences.steps.size()) - width;
  std::vector<float> next_values(actions);
  double loss = 0;
  for (int row = 0; row < learned_rows; ++row) {
    const auto [action, reward, last] = sequences.steps[row];
    const int next = row + width;
    std::ranges::copy(values.subspan(next * actions, actions), next_values.begin());
    sequences.masks.Apply(next, next_values);
    const size_t best = std::ranges::max_element(next_values) - next_values.begin();
    const double later = last ? 0 : gamma * targets[next * actions + best];
    const double error = values[row * actions + action] - (reward + later);
    loss += error * error / learned_rows;
    gradients[row * actions + action] = static_cast<float>(2 * error / learned_rows);
  }
  online.Learn(sequences.batch, adam);
  return loss;
}

}  // namespace agon
