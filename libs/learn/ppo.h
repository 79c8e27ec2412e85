#pragma once

#include <deque>
#include <vector>

#include "agon/rng.h"
#include "learn/action_masks.h"
#include "learn/ppo_math.h"
#include "learn/small_trainer.h"

// Proximal policy optimisation (Schulman and others, 2017), for a network with the outputs `policy`
// and `value`.

namespace agon {

// One player's steps, in order. With a GRU, they are those of one episode.
struct Trajectory {
  // Unless the last step ends an episode, it lacks its outcome, and only bootstraps the others.
  std::vector<PpoStep> steps;
  ObservationRows observations;
  ActionMasks masks;
  // The GRU's: before each step, and after the last.
  std::vector<float> hidden_states;
  // For each step and action, if there is a magnet. Those of illegal actions may be any number.
  std::vector<float> magnet_log_probabilities;

  bool ended() const { return !steps.empty() && steps.back().last; }
  // The steps that have their outcome.
  int usable() const { return std::max(0, static_cast<int>(steps.size()) - (ended() ? 0 : 1)); }
};

struct PpoOptions {
  float gamma = 0;
  float gae_lambda = 0;
  int epochs = 0;
  // Fewer, if there are fewer chunks.
  int minibatches = 0;
  // Minibatches are made of stretches of this many steps, through which a GRU's gradients flow.
  int chunk_steps = 1;
  // Otherwise, advantages are normalised over the whole update.
  bool normalize_by_minibatch = false;
  PpoWeights weights;
  AdamOptions adam;
};

class Ppo {
 public:
  // `layout` is that of the trainer's network.
  Ppo(std::unique_ptr<SmallTrainer> trainer, const SmallLayout& layout)
      : trainer_(std::move(trainer)),
        hidden_size_(layout.hidden_size()),
        actions_(layout.actions()) {}

  // Learns from the usable steps, of which there is at least one, and saves the trainer's network.
  // Returns the mean losses.
  Losses Update(std::deque<Trajectory>& trajectories, const PpoOptions& options, Rng& rng);

 private:
  struct Chunk {
    const Trajectory* trajectory = nullptr;
    int first = 0;
    int steps = 0;
  };

  // One row of a minibatch.
  struct Source {
    const Trajectory* trajectory = nullptr;
    int step = 0;
  };

  void EstimateAdvantagesOf(Trajectory& trajectory, const PpoOptions& options);
  void Gather(std::span<Chunk> chunks);
  Losses LearnFromMinibatch(const PpoOptions& options, const Moments& of_update);

  std::unique_ptr<SmallTrainer> trainer_;
  size_t hidden_size_;
  size_t actions_;
  // The minibatch.
  SequenceBatch batch_;
  std::vector<Source> sources_;
  std::vector<PpoStep> steps_;
  std::vector<float> legal_logits_;
  std::vector<float> magnet_log_probabilities_;
};

}  // namespace agon
