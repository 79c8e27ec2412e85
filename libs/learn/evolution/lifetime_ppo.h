#pragma once

// PPO within one candidate's life: it learns while it plays.

#include <deque>
#include <memory>
#include <vector>

#include "learn/evolution/brain_trainer.h"
#include "learn/ppo_math.h"
#include "play/arena_play.h"

namespace agon {

// The config's reference describes these.
struct LifetimeSettings {
  float gamma = 0;
  float gae_lambda = 0;
  float clip = 0;
  float value_weight = 0;
  ValueLoss value_loss = ValueLoss::kHuber;
  double max_gradient_norm = 0;
  int epochs = 0;
  int chunk_steps = 0;
  int rollout_steps = 0;
  int minibatches = 0;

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

  // A mind for one slot of the next episode, with a trajectory of its own. It must not outlive that
  // episode.
  std::unique_ptr<Mind> NewMind();

  // After the last episode it learns from all that is left, however little.
  void EndEpisode(bool last);

  // The steps that updates have used so far.
  int64_t learned_steps() const { return learned_steps_; }

 private:
  class Slot;

  // Until it ends, its last step lacks its outcome, and serves only to bootstrap the others.
  struct Trajectory {
    std::vector<PpoStep> steps;
    std::vector<float> observations;
    // Before each step, and after the last.
    std::vector<float> memories;

    bool ended() const { return !steps.empty() && steps.back().last; }
    int usable() const;
  };

  struct Chunk {
    const Trajectory* trajectory = nullptr;
    int first = 0;
    int steps = 0;
  };

  int UsableSteps() const;
  void Update();
  void EstimateAdvantagesOf(Trajectory& trajectory);
  void Train(std::span<Chunk> chunks);

  LearnedState& state_;
  const BrainShape& shape_;
  LifetimeSettings settings_;
  BrainTrainer trainer_;
  Rng rng_;
  std::deque<Trajectory> trajectories_;
  int64_t learned_steps_ = 0;
  Moments advantages_;
  SequenceBatch batch_;
  std::vector<PpoStep> batch_steps_;
};

}  // namespace agon
