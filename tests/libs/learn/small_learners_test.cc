// The learners' gradients, against finite differences of the plain forward pass.

#include <cmath>
#include <numbers>

#include "base/random.h"
#include "learn/ppo_learner.h"
#include "learn/q_learner.h"
#include "nn/torch/device.h"
#include "tests/support/gpu.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

constexpr int kInputs = 9;
constexpr int kActions = 3;
// After Adam's first step, its first moments are this share of the gradient.
constexpr double kFirstMomentShare = 0.1;

// The last input is never seen.
FeatureRows RandomRows(int count, Rng& rng) {
  FeatureRows rows;
  for (int row = 0; row < count; ++row) {
    for (int i = kInputs - 2; i >= 0; --i) {
      if (rng.Below(2) == 0) rows.features.push_back({i, static_cast<float>(rng.Uniform())});
    }
    rows.EndRow();
  }
  return rows;
}

std::vector<float> Outputs(const SmallNetwork& network, const FeatureRows& rows, size_t row,
                           std::span<float> memory = {}) {
  std::vector<float> outputs(network.shape.outputs);
  network.Forward(rows[static_cast<int>(row)], memory, outputs);
  return outputs;
}

void ExpectGradient(std::vector<float>& weights, std::span<const float> moments,
                    const std::function<double()>& loss) {
  constexpr float kNudge = 1e-3;
  double largest = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    const float weight = std::exchange(weights[i], weights[i] + kNudge);
    const double above = loss();
    weights[i] = weight - kNudge;
    const double slope = (above - loss()) / (2 * kNudge);
    weights[i] = weight;
    EXPECT_NEAR(moments[i] / kFirstMomentShare, slope, 1e-3) << i;
    largest = std::max(largest, std::abs(slope));
  }
  EXPECT_GT(largest, 0.03);
}

TEST(Ppo, AdvantagesStopAtAnEpisodesEndAndBootstrapElsewhere) {
  std::vector<PpoStep> steps = {{.reward = 1}, {.reward = 1, .last = true}, {.reward = 2}, {}};
  EstimateAdvantages(std::array{1.0F, 3.0F, 2.0F, 4.0F, 8.0F, 16.0F}, 0.5, 0.25, steps);
  const auto has = [](float advantage) { return testing::Field(&PpoStep::advantage, advantage); };
  EXPECT_THAT(steps, ElementsAre(has(1.5), has(-2), has(4), has(4)));
}

TEST(Ppo, ClippedStepsGiveNoGradient) {
  // Both ratios are 2, and both values have moved by 1.
  const std::vector<PpoStep> steps = {{.probability = 0.25, .advantage = 1},
                                      {.probability = 0.25, .advantage = -1}};
  std::vector<float> logits(4);
  std::vector<float> values = {1, 1};
  const Losses losses = DifferentiatePpo(steps, {.clip = 0.25, .value = 0.5}, logits, values);
  EXPECT_THAT(logits, ElementsAre(0, 0, 0.5, -0.5));
  EXPECT_THAT(values, ElementsAre(0, 0.5));
  EXPECT_FLOAT_EQ(losses.policy, (2 - 1.25) / 2);
  EXPECT_FLOAT_EQ(losses.value, (0.75 * 0.75 + 4) / 4);
  EXPECT_FLOAT_EQ(losses.entropy, std::numbers::ln2);
}

void CheckPpoGradients(const std::string& device) {
  constexpr int kSteps = 12;
  Rng rng(1);
  AgentModel model{SmallNetwork::Untrained({kInputs, 5, kActions}, 1, 1),
                   SmallNetwork::Untrained({kInputs, 5, 1}, 1, 2)};
  const FeatureRows rows = RandomRows(kSteps + 2, rng);
  std::vector<PpoStep> steps(kSteps);
  for (PpoStep& step : steps) {
    step = {static_cast<int>(rng.Below(kActions)), 0.3F, static_cast<float>(rng.Normal()),
            rng.Below(4) == 0};
  }
  const PpoOptions options{0, 1e6, 1, 1, 0.9F, 0.8F, {0.2F, 0.5F, 0.1F}};
  PpoLearner learner(model, device);
  learner.Update(rows, steps, options, 3);
  learner.SaveAll(model);

  std::vector<float> old_values(rows.size());
  for (int row = 0; row < rows.size(); ++row) old_values[row] = Outputs(model.helper, rows, row)[0];
  EstimateAdvantages(old_values, options.gamma, options.lambda, steps);
  const auto loss = [&] {
    std::vector<float> logits;
    std::vector<float> values;
    for (int row = 0; row < kSteps; ++row) {
      std::ranges::copy(Outputs(model.policy, rows, row), std::back_inserter(logits));
      values.push_back(Outputs(model.helper, rows, row)[0]);
    }
    const Losses losses = DifferentiatePpo(steps, options.weights, logits, values);
    return losses.policy + 0.5 * losses.value - 0.1 * losses.entropy;
  };
  ExpectGradient(model.policy.weights, model.first_moments, loss);
  ExpectGradient(model.helper.weights,
                 std::span(model.first_moments).subspan(model.policy.weights.size()), loss);
}

// Double Q-learning's loss for one sequence. All that no gradient flows through comes from
// `frozen`.
double SequenceLoss(const AgentModel& model, const SmallNetwork& frozen, const Sequences& batch,
                    size_t sequence) {
  const std::array networks = {&model.policy, &frozen, &model.helper};
  std::vector memories(networks.size(), std::vector<float>(frozen.shape.memory_size()));
  std::array<std::vector<float>, 3> outputs;
  double sum = 0;
  double error = 0;
  for (size_t row = sequence; row < batch.actions.size(); row += batch.count) {
    const auto time = static_cast<int64_t>(row / batch.count);
    if (time == batch.burn_in) memories[0] = memories[1];
    for (size_t i = 0; i < networks.size(); ++i) {
      outputs[i] = Outputs(*networks[i], batch.observations, row, memories[i]);
      for (float& value : memories[i]) value *= batch.continues[row];
    }
    if (time > batch.burn_in) {
      const float later = outputs[2][std::ranges::max_element(outputs[1]) - outputs[1].begin()];
      sum += std::pow(error - 0.9 * batch.continues[row - batch.count] * later, 2);
    }
    error = outputs[0][batch.actions[row]] - batch.rewards[row];
  }
  return sum;
}

void CheckQGradients(bool recurrent, const std::string& device) {
  constexpr int kLength = 7;
  Rng rng(2);
  const SmallShape shape{kInputs, 4, kActions, recurrent};
  AgentModel model{SmallNetwork::Untrained(shape, 1, 1), SmallNetwork::Untrained(shape, 1, 2)};
  for (float& weight : model.policy.weights) weight += static_cast<float>(0.1 * rng.Normal());
  Sequences batch{
      .count = 2, .burn_in = recurrent ? 2 : 0, .observations = RandomRows(2 * kLength, rng)};
  for (int row = 0; row < 2 * kLength; ++row) {
    batch.actions.push_back(static_cast<int64_t>(rng.Below(kActions)));
    batch.rewards.push_back(static_cast<float>(rng.Normal()));
    batch.continues.push_back(row == 6 ? 0 : 1);
  }
  QLearner learner(model, device);
  const double reported = learner.Step(batch, {0, 1e6, 0.9});
  learner.SaveAll(model);
  const SmallNetwork frozen = model.policy;
  const auto loss = [&] {
    return (SequenceLoss(model, frozen, batch, 0) + SequenceLoss(model, frozen, batch, 1)) /
           static_cast<double>(2 * (kLength - 1 - batch.burn_in));
  };
  EXPECT_NEAR(reported, loss(), 1e-5);
  ExpectGradient(model.policy.weights, model.first_moments, loss);

  QLearner clipped({frozen, model.helper}, device);
  clipped.Step(batch, {0.01, 0.05, 0.9});
  clipped.CopyToTarget();
  clipped.SaveAll(model);
  double squares = 0;
  for (const float moment : model.first_moments) squares += moment * moment;
  EXPECT_NEAR(std::sqrt(squares), 0.05 * kFirstMomentShare, 1e-7);
  EXPECT_NE(model.policy.weights, frozen.weights);
  EXPECT_EQ(model.helper.weights, model.policy.weights);
}

TEST(Ppo, ItsGradientsAreThoseOfItsLoss) { CheckPpoGradients("cpu"); }
TEST(QLearning, ItsGradientsAreThoseOfItsLoss) { CheckQGradients(false, "cpu"); }
TEST(QLearning, ItsRecurrentGradientsStopAtBurnInAndEpisodeEnds) { CheckQGradients(true, "cpu"); }

TEST_F(OnAGpu, SmallLearnersHaveTheSameGradients) {
  CheckPpoGradients(device_);
  CheckQGradients(true, device_);
}

}  // namespace
}  // namespace agon
