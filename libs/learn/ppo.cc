#include "learn/ppo.h"

#include <algorithm>

namespace agon {

Losses Ppo::Update(std::deque<Trajectory>& trajectories, const PpoOptions& options, Rng& rng) {
  const FlushDenormals flush;
  std::vector<Chunk> chunks;
  std::vector<PpoStep> all_steps;
  for (Trajectory& trajectory : trajectories) {
    const int usable = trajectory.usable();
    if (usable == 0) continue;
    EstimateAdvantagesOf(trajectory, options);
    for (int first = 0; first < usable; first += options.chunk_steps) {
      chunks.push_back({&trajectory, first, std::min(options.chunk_steps, usable - first)});
    }
    all_steps.insert(all_steps.end(), trajectory.steps.begin(), trajectory.steps.begin() + usable);
  }
  const Moments advantages = AdvantageMoments(all_steps);

  const size_t minibatches = std::min<size_t>(options.minibatches, chunks.size());
  const double share = 1.0 / static_cast<double>(options.epochs * minibatches);
  Losses mean;
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    rng.Shuffle(std::span(chunks));
    for (size_t i = 0; i < minibatches; ++i) {
      const size_t first = chunks.size() * i / minibatches;
      Gather(std::span(chunks).subspan(first, chunks.size() * (i + 1) / minibatches - first));
      const Losses losses = LearnFromMinibatch(options, advantages);
      mean.policy += share * losses.policy;
      mean.value += share * losses.value;
      mean.entropy += share * losses.entropy;
    }
  }
  trainer_->Save();
  return mean;
}

void Ppo::EstimateAdvantagesOf(Trajectory& trajectory, const PpoOptions& options) {
  const std::span<const float> estimates =
      trainer_->Infer(kValueOutput, trajectory.observations,
                      std::span(trajectory.hidden_states).subspan(hidden_size_));
  std::vector<float> values(estimates.begin(), estimates.end());
  values.resize(trajectory.usable() + 1);
  EstimateAdvantages(values, options.gamma, options.gae_lambda,
                     std::span(trajectory.steps).first(trajectory.usable()));
}

void Ppo::Gather(std::span<Chunk> chunks) {
  if (!std::ranges::is_sorted(chunks, std::greater(), &Chunk::steps)) {
    std::ranges::stable_sort(chunks, std::greater(), &Chunk::steps);
  }
  batch_.widths.assign(chunks[0].steps, 0);
  batch_.observations.Clear();
  batch_.hidden_states.clear();
  sources_.clear();
  steps_.clear();
  for (const Chunk& chunk : chunks) {
    const auto start = std::span(chunk.trajectory->hidden_states)
                           .subspan(chunk.first * hidden_size_, hidden_size_);
    batch_.hidden_states.insert(batch_.hidden_states.end(), start.begin(), start.end());
  }
  for (int time = 0; time < chunks[0].steps; ++time) {
    for (const auto& [trajectory, first, steps] : chunks) {
      if (time >= steps) break;
      ++batch_.widths[time];
      batch_.observations.Append(trajectory->observations[first + time]);
      sources_.push_back({trajectory, first + time});
      steps_.push_back(trajectory->steps[first + time]);
    }
  }
}

Losses Ppo::LearnFromMinibatch(const PpoOptions& options, const Moments& of_update) {
  trainer_->Forward(batch_);
  const std::span<const float> logits = trainer_->output(kPolicyOutput);
  legal_logits_.assign(logits.begin(), logits.end());
  magnet_log_probabilities_.clear();
  for (size_t row = 0; row < sources_.size(); ++row) {
    const auto [trajectory, step] = sources_[row];
    trajectory->masks.Apply(step, std::span(legal_logits_).subspan(row * actions_, actions_));
    if (trajectory->magnet_log_probabilities.empty()) continue;
    const auto magnet =
        std::span(trajectory->magnet_log_probabilities).subspan(step * actions_, actions_);
    magnet_log_probabilities_.insert(magnet_log_probabilities_.end(), magnet.begin(), magnet.end());
  }
  const Losses losses =
      DifferentiatePpo(steps_, options.weights,
                       options.normalize_by_minibatch ? AdvantageMoments(steps_) : of_update,
                       {.logits = legal_logits_,
                        .values = trainer_->output(kValueOutput),
                        .logit_gradients = trainer_->GradientOf(kPolicyOutput),
                        .value_gradients = trainer_->GradientOf(kValueOutput),
                        .magnet_log_probabilities = magnet_log_probabilities_});
  trainer_->Learn(batch_, options.adam);
  return losses;
}

}  // namespace agon
