#include "learn/evolution/lifetime_ppo.h"

#include <algorithm>
#include <cmath>

#include "math/softmax.h"

namespace agon {
namespace {

double Ramp(double from, double to, int64_t done, int64_t length) {
  return std::lerp(from, to,
                   std::min(1.0, static_cast<double>(done) / static_cast<double>(length)));
}

void AppendRow(const std::vector<float>& from, int row, int size, std::vector<float>& to) {
  const auto values = std::span(from).subspan(static_cast<size_t>(row) * size, size);
  to.insert(to.end(), values.begin(), values.end());
}

}  // namespace

double LifetimeSettings::LearningRateAt(int64_t episode) const {
  return episode < warmup_episodes
             ? Ramp(least_learning_rate, learning_rate, episode, warmup_episodes)
             : Ramp(learning_rate, least_learning_rate, episode - warmup_episodes, decay_episodes);
}

double LifetimeSettings::EntropyWeightAt(int64_t episode) const {
  return Ramp(entropy_weight, final_entropy_weight, episode, entropy_episodes);
}

class LifetimePpo::Slot final : public Mind {
 public:
  Slot(LifetimePpo& ppo, Trajectory& trajectory) : ppo_(ppo), trajectory_(trajectory) {
    trajectory_.memories.resize(kBrainUnits);
  }

  int Act(std::span<const float> observation, Rng& rng) override {
    std::array<float, kMostBrainActions> buffer;
    const std::span policy(buffer.data(), ppo_.shape_.actions);
    ppo_.state_.brain.Forward(observation, memory_, policy);
    Softmax(policy);
    const auto action = static_cast<int>(rng.Weighted(policy));
    trajectory_.steps.push_back({action, policy[action]});
    auto& observations = trajectory_.observations;
    observations.insert(observations.end(), observation.begin(), observation.end());
    trajectory_.memories.insert(trajectory_.memories.end(), memory_.begin(), memory_.end());
    if (ppo_.UsableSteps() >= ppo_.settings_.rollout_steps) ppo_.Update();
    return action;
  }

  // A slow predator's action earns all that comes before its next.
  void Reward(double reward, bool last) override {
    if (trajectory_.steps.empty()) return;
    trajectory_.steps.back().reward += static_cast<float>(reward);
    trajectory_.steps.back().last = last;
  }

 private:
  BrainMemory memory_{};
  LifetimePpo& ppo_;
  Trajectory& trajectory_;
};

int LifetimePpo::Trajectory::usable() const {
  return std::max(0, static_cast<int>(steps.size()) - (ended() ? 0 : 1));
}

LifetimePpo::LifetimePpo(LearnedState& state, const LifetimeSettings& settings, uint64_t seed)
    : state_(state), shape_(*state.brain.shape), settings_(settings), trainer_(state), rng_(seed) {}

std::unique_ptr<Mind> LifetimePpo::NewMind() {
  return std::make_unique<Slot>(*this, trajectories_.emplace_back());
}

void LifetimePpo::EndEpisode(bool last) {
  if (UsableSteps() >= (last ? 1 : settings_.chunk_steps)) Update();
  std::erase_if(trajectories_, [](const Trajectory& trajectory) { return !trajectory.ended(); });
  ++state_.episodes;
}

int LifetimePpo::UsableSteps() const {
  int steps = 0;
  for (const Trajectory& trajectory : trajectories_) steps += trajectory.usable();
  return steps;
}

void LifetimePpo::Update() {
  const FlushDenormals flush;
  std::vector<Chunk> chunks;
  std::vector<PpoStep> rollout;
  for (Trajectory& trajectory : trajectories_) {
    const int usable = trajectory.usable();
    if (usable == 0) continue;
    EstimateAdvantagesOf(trajectory);
    for (int first = 0; first < usable; first += settings_.chunk_steps) {
      chunks.push_back({&trajectory, first, std::min(settings_.chunk_steps, usable - first)});
    }
    rollout.insert(rollout.end(), trajectory.steps.begin(), trajectory.steps.begin() + usable);
  }
  // Over the whole rollout, since a minibatch may be one short stretch of it.
  advantages_ = AdvantageMoments(rollout);

  const size_t minibatches = std::min<size_t>(settings_.minibatches, chunks.size());
  for (int epoch = 0; epoch < settings_.epochs; ++epoch) {
    rng_.Shuffle(std::span(chunks));
    for (size_t i = 0; i < minibatches; ++i) {
      const size_t first = chunks.size() * i / minibatches;
      Train(std::span(chunks).subspan(first, chunks.size() * (i + 1) / minibatches - first));
    }
  }
  learned_steps_ += std::ssize(rollout);
  for (Trajectory& trajectory : trajectories_) {
    const auto drop = [used = ptrdiff_t{trajectory.usable()}](auto& rows, int size) {
      rows.erase(rows.begin(), rows.begin() + used * size);
    };
    drop(trajectory.steps, 1);
    drop(trajectory.observations, shape_.inputs);
    drop(trajectory.memories, kBrainUnits);
  }
}

void LifetimePpo::EstimateAdvantagesOf(Trajectory& trajectory) {
  const std::span<const float> estimates =
      trainer_.Values(shape_.recurrent ? std::span(trajectory.memories).subspan(kBrainUnits)
                                       : std::span(trajectory.observations));
  std::vector<float> values(estimates.begin(), estimates.end());
  values.resize(trajectory.usable() + 1);
  EstimateAdvantages(values, settings_.gamma, settings_.gae_lambda,
                     std::span(trajectory.steps).first(trajectory.usable()));
}

void LifetimePpo::Train(std::span<Chunk> chunks) {
  std::ranges::stable_sort(chunks, std::greater(), &Chunk::steps);
  batch_.widths.assign(chunks[0].steps, 0);
  batch_.observations.clear();
  batch_.memories.clear();
  batch_steps_.clear();
  for (const Chunk& chunk : chunks) {
    AppendRow(chunk.trajectory->memories, chunk.first, kBrainUnits, batch_.memories);
  }
  for (int time = 0; time < chunks[0].steps; ++time) {
    for (const Chunk& chunk : chunks) {
      if (time >= chunk.steps) break;
      ++batch_.widths[time];
      AppendRow(chunk.trajectory->observations, chunk.first + time, shape_.inputs,
                batch_.observations);
      batch_steps_.push_back(chunk.trajectory->steps[chunk.first + time]);
    }
  }
  const BrainTrainer::Outputs outputs = trainer_.Forward(batch_);
  DifferentiatePpo(batch_steps_,
                   {.clip = settings_.clip,
                    .value = settings_.value_weight,
                    .entropy = static_cast<float>(settings_.EntropyWeightAt(state_.episodes)),
                    .value_loss = settings_.value_loss,
                    .advantages = advantages_},
                   outputs.logits, outputs.values);
  trainer_.Backward(batch_);
  trainer_.Step(settings_.LearningRateAt(state_.episodes), settings_.max_gradient_norm);
}

}  // namespace agon
