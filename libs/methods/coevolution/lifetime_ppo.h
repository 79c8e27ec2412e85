#pragma once

// PPO within one candidate's life: it learns while it plays.

#include <deque>
#include <memory>
#include <vector>

#include "learn/ppo.h"
#include "methods/coevolution/brain_file.h"
#include "play/policy.h"

namespace agon::coevolution {

// The config's reference describes these.
struct LifetimeSettings {
  // Less what the schedules below set.
  PpoOptions ppo;
  int rollout_steps = 0;
  bool whole_episodes = false;
  // Brings a game's returns to a size of about 1.
  double reward_scale = 1;
  double learning_rate = 0;
  double least_learning_rate = 0;
  int64_t warmup_episodes = 0;
  int64_t decay_episodes = 1;
  double entropy_weight = 0;
  double final_entropy_weight = 0;
  int64_t entropy_episodes = 1;

  double LearningRateAt(int64_t episode) const;
  double EntropyWeightAt(int64_t episode) const;
};

class LifetimePpo {
 public:
  // `state` must outlive it, and is updated in place.
  LifetimePpo(LearnedState& state, const LifetimeSettings& settings, uint64_t seed);

  // A policy for one player of the next episode, with a trajectory of its own. It must not outlive
  // that episode.
  std::unique_ptr<Policy> NewPolicy();

  // After the last episode it learns from all that is left, however little.
  void EndEpisode(bool last);

  // The steps that updates have used so far.
  int64_t learned_steps() const { return learned_steps_; }

 private:
  class LearningPolicy;

  int UsableSteps() const;
  void Update();

  LearnedState& state_;
  LifetimeSettings settings_;
  Ppo ppo_;
  Rng rng_;
  std::deque<Trajectory> trajectories_;
  int64_t learned_steps_ = 0;
};

}  // namespace agon::coevolution
