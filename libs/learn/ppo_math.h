#pragma once

// PPO's formulas, as pure functions.

#include <cstdint>
#include <span>
#include <vector>

namespace agon {

// One agent's part in one step of a rollout.
struct PpoStep {
  int action = 0;
  // That of the action, when it was chosen.
  float probability = 1;
  float reward = 0;
  bool last = false;
  // Filled by EstimateAdvantages.
  float value = 0;
  float advantage = 0;
};

// Generalised advantage estimation. `values` are the critic's for one player's steps, followed by
// one for where it has got to.
void EstimateAdvantages(std::span<const float> values, float gamma, float lambda,
                        std::span<PpoStep> steps);

// Each is half the squared error while that is small.
enum class ValueLoss : uint8_t { kClipped, kSquared, kHuber };

struct Moments {
  float mean = 0;
  float deviation = 1;
};

Moments AdvantageMoments(std::span<const PpoStep> steps);

struct PpoWeights {
  float clip = 0;
  float value = 0;
  float entropy = 0;
  ValueLoss value_loss = ValueLoss::kClipped;
  // Of the KL divergences from the policy that played, and from the magnet. Both count in the
  // policy's loss.
  float kl = 0;
  float magnet = 0;
  // Of the mean of -log p over the legal actions, which counts there too. Unlike the entropy's, its
  // pull does not fade as an action becomes rare, so no action is lost for good.
  float barrier = 0;
};

// Means over a minibatch. PPO's loss is policy + weights.value * value - weights.entropy * entropy.
struct Losses {
  double policy = 0;
  double value = 0;
  double entropy = 0;
};

// A network's outputs for a minibatch, and where the loss's gradients with respect to them go.
struct PpoOutputs {
  std::span<const float> logits;
  std::span<const float> values;
  std::span<float> logit_gradients;
  std::span<float> value_gradients;
  // The magnet's, laid out as the logits are. Empty without one.
  std::span<const float> magnet_log_probabilities;
};

// The clipped losses of a minibatch, whose advantages are first normalised by `advantages`.
Losses DifferentiatePpo(std::span<const PpoStep> steps, const PpoWeights& weights,
                        const Moments& advantages, const PpoOutputs& outputs);

}  // namespace agon
