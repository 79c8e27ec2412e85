#include "learn/ppo_math.h"

#include <algorithm>
#include <cmath>

namespace agon {
namespace {

// A loss's value, and its derivative.
struct Term {
  float loss = 0;
  float derivative = 0;
};

// The derivative is with respect to the action's log-probability.
Term ClippedSurrogate(float ratio, float advantage, float clip) {
  const float free = -advantage * ratio;
  const float clipped = -advantage * std::clamp(ratio, 1 - clip, 1 + clip);
  return free >= clipped ? Term{free, free} : Term{clipped, 0};
}

Term ValueTerm(float value, const PpoStep& step, const PpoWeights& weights) {
  const float change = value - step.value;
  const float free = change - step.advantage;
  if (weights.value_loss == ValueLoss::kHuber && std::abs(free) > 1) {
    return {std::abs(free) - 0.5F, std::copysign(1.0F, free)};
  }
  const float clipped = std::clamp(change, -weights.clip, weights.clip) - step.advantage;
  if (weights.value_loss == ValueLoss::kClipped && std::abs(clipped) > std::abs(free)) {
    return {clipped * clipped / 2, 0};
  }
  return {free * free / 2, free};
}

}  // namespace

Moments AdvantageMoments(std::span<const PpoStep> steps) {
  double sum = 0;
  double squares = 0;
  for (const PpoStep& step : steps) sum += step.advantage;
  const double mean = sum / static_cast<double>(steps.size());
  for (const PpoStep& step : steps) squares += (step.advantage - mean) * (step.advantage - mean);
  return {static_cast<float>(mean),
          static_cast<float>(std::sqrt(squares / static_cast<double>(steps.size())) + 1e-8)};
}

void EstimateAdvantages(std::span<const float> values, float gamma, float lambda,
                        std::span<PpoStep> steps) {
  for (size_t i = steps.size(); i-- > 0;) {
    const size_t next = i + 1;
    const float later = next < steps.size() ? steps[next].advantage : 0;
    PpoStep& step = steps[i];
    step.value = values[i];
    step.advantage =
        step.reward - step.value + (step.last ? 0 : gamma * (values[next] + lambda * later));
  }
}

Losses DifferentiatePpo(std::span<const PpoStep> steps, const PpoWeights& weights,
                        const Moments& advantages, const PpoOutputs& outputs) {
  const size_t actions = outputs.logits.size() / steps.size();
  const float share = 1 / static_cast<float>(steps.size());
  const auto [mean, deviation] = advantages;
  std::vector<float> probabilities(actions);
  std::vector<float> log_probabilities(actions);
  Losses losses;
  for (size_t i = 0; i < steps.size(); ++i) {
    const PpoStep& step = steps[i];
    const std::span<const float> logits = outputs.logits.subspan(i * actions, actions);
    const float largest = std::ranges::max(logits);
    float total = 0;
    for (size_t a = 0; a < actions; ++a) total += probabilities[a] = std::exp(logits[a] - largest);
    const float log_total = largest + std::log(total);
    float entropy = 0;
    for (size_t a = 0; a < actions; ++a) {
      probabilities[a] /= total;
      log_probabilities[a] = logits[a] - log_total;
      entropy -= probabilities[a] * log_probabilities[a];
    }

    const Term policy = ClippedSurrogate(probabilities[step.action] / step.probability,
                                         (step.advantage - mean) / deviation, weights.clip);
    // d log p(action) / d logit[a] = [a == action] - p(a)
    // d entropy / d logit[a]       = -p(a) (log p(a) + entropy)
    const std::span<float> gradients = outputs.logit_gradients.subspan(i * actions, actions);
    for (size_t a = 0; a < actions; ++a) {
      gradients[a] = share * probabilities[a] *
                     (weights.entropy * (log_probabilities[a] + entropy) - policy.derivative);
    }
    gradients[step.action] += share * policy.derivative;
    const Term value = ValueTerm(outputs.values[i], step, weights);
    outputs.value_gradients[i] = share * weights.value * value.derivative;

    losses.policy += share * policy.loss;
    losses.value += share * value.loss;
    losses.entropy += share * entropy;
  }
  return losses;
}

}  // namespace agon
