#pragma once

// PPO's formulas, as pure functions.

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

// Generalised advantage estimation. `steps` run over time and then environments; `values` are the
// critic's for them, followed by one for where each environment has got to.
void EstimateAdvantages(std::span<const float> values, float gamma, float lambda,
                        std::span<PpoStep> steps);

struct PpoWeights {
  float clip = 0;
  float value = 0;
  float entropy = 0;
};

// Means over a minibatch. PPO's loss is policy + weights.value * value - weights.entropy * entropy.
struct Losses {
  double policy = 0;
  double value = 0;
  double entropy = 0;
};

// The clipped losses of a minibatch, with advantages normalised within it. Replaces the networks'
// outputs, `logits` and `values`, with the loss's gradients.
Losses DifferentiatePpo(std::span<const PpoStep> steps, const PpoWeights& weights,
                        std::span<float> logits, std::span<float> values);

}  // namespace agon
