#include "methods/coevolution/lifetime_ppo.h"

#include <algorithm>
#include <cmath>

#include "play/network_policy.h"

namespace agon::coevolution {
namespace {

double Ramp(double from, double to, int64_t done, int64_t length) {
  return std::lerp(from, to,
                   std::min(1.0, static_cast<double>(done) / static_cast<double>(length)));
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

class LifetimePpo::LearningPolicy final : public NetworkPolicy {
 public:
  LearningPolicy(LifetimePpo& life, Trajectory& trajectory)
      : NetworkPolicy({&life.state_.brain}), life_(life), trajectory_(trajectory) {
    trajectory_.hidden_states.resize(hidden_state().size());
  }

  Action Act(Turn& turn) override {
    const Observation observation = turn.Observe();
    const Action action = Choose(turn, observation);
    trajectory_.steps.push_back({action, probability()});
    trajectory_.observations.Append(observation);
    trajectory_.masks.Append(turn.LegalActions(), life_.state_.brain.layout->actions());
    std::vector<float>& states = trajectory_.hidden_states;
    states.insert(states.end(), hidden_state().begin(), hidden_state().end());
    const LifetimeSettings& settings = life_.settings_;
    if (!settings.whole_episodes && life_.UsableSteps() >= settings.rollout_steps) life_.Update();
    return action;
  }

  // A slow predator's action earns all that comes before its next.
  void Receive(const Payout& payout) override {
    if (trajectory_.steps.empty()) return;
    trajectory_.steps.back().reward +=
        static_cast<float>(life_.settings_.reward_scale * payout.reward);
    trajectory_.steps.back().last = payout.last;
  }

 private:
  LifetimePpo& life_;
  Trajectory& trajectory_;
};

LifetimePpo::LifetimePpo(LearnedState& state, const LifetimeSettings& settings, uint64_t seed)
    : state_(state),
      settings_(settings),
      ppo_(MakeKernelTrainer(state.brain, state.adam), *state.brain.layout),
      rng_(seed) {}

std::unique_ptr<Policy> LifetimePpo::NewPolicy() {
  return std::make_unique<LearningPolicy>(*this, trajectories_.emplace_back());
}

void LifetimePpo::EndEpisode(bool last) {
  const int enough = settings_.whole_episodes ? settings_.rollout_steps : settings_.ppo.chunk_steps;
  if (UsableSteps() >= (last ? 1 : enough)) Update();
  std::erase_if(trajectories_, [](const Trajectory& trajectory) { return !trajectory.ended(); });
  ++state_.episodes;
}

int LifetimePpo::UsableSteps() const {
  int steps = 0;
  for (const Trajectory& trajectory : trajectories_) steps += trajectory.usable();
  return steps;
}

void LifetimePpo::Update() {
  PpoOptions options = settings_.ppo;
  options.weights.entropy = static_cast<float>(settings_.EntropyWeightAt(state_.episodes));
  options.adam.learning_rate = settings_.LearningRateAt(state_.episodes);
  ppo_.Update(trajectories_, options, rng_);

  const ptrdiff_t hidden_size = state_.brain.layout->hidden_size();
  for (Trajectory& trajectory : trajectories_) {
    const int used = trajectory.usable();
    learned_steps_ += used;
    trajectory.steps.erase(trajectory.steps.begin(), trajectory.steps.begin() + used);
    trajectory.observations.DropFirst(used);
    trajectory.masks.DropFirst(used, state_.brain.layout->actions());
    std::vector<float>& states = trajectory.hidden_states;
    states.erase(states.begin(), states.begin() + used * hidden_size);
  }
}

}  // namespace agon::coevolution
