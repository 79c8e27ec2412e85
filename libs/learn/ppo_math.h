#pragma once

// PPO's formulas, as pure functions.

#include <cstdint>
#include <optional>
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
  // By which advantages are normalised. If unset, the minibatch's own.
  std::optional<Moments> advantages;
};

// Means over a minibatch. PPO's loss is policy + weights.value * value - weights.entropy * entropy.
struct Losses {
  double policy = 0;
  double value = 0;
  double entropy = 0;
};

// The clipped losses of a minibatch. Replaces the networks' outputs, `logits` and `values`, with
// the loss's gradients.
Losses DifferentiatePpo(std::span<const PpoStep> steps, const PpoWeights& weights,
                        std::span<float> logits, std::span<float> values);

}  // namespace agon
