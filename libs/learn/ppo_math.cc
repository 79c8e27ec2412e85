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

// The surrogate, plus an unbiased estimate of the KL divergence: r log r - (r - 1), for the ratio
// r.
Term PolicyTerm(float ratio, float advantage, const PpoWeights& weights) {
  const Term surrogate = ClippedSurrogate(ratio, advantage, weights.clip);
  if (weights.kl == 0 || ratio == 0) return surrogate;
  const float kl_derivative = ratio * std::log(ratio);
  return {surrogate.loss + weights.kl * (kl_derivative - (ratio - 1)),
          surrogate.derivative + weights.kl * kl_derivative};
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

// Adds `weight` times the gradient of KL(p, magnet), and returns `weight` times that divergence:
// d KL / d logit[a] = p(a) (log p(a) - log magnet(a) - KL).
float PullTowardsMagnet(std::span<const float> probabilities,
                        std::span<const float> log_probabilities, std::span<const float> log_magnet,
                        float weight, std::span<float> gradients) {
  float divergence = 0;
  for (size_t a = 0; a < gradients.size(); ++a) {
    divergence += probabilities[a] * (log_probabilities[a] - log_magnet[a]);
  }
  for (size_t a = 0; a < gradients.size(); ++a) {
    gradients[a] += weight * probabilities[a] * (log_probabilities[a] - log_magnet[a] - divergence);
  }
  return weight * divergence;
}

// The same for the log barrier, whose gradient is p(a) - 1/n for n legal actions.
float PullFromZero(std::span<const float> probabilities, std::span<const float> log_probabilities,
                   float weight, std::span<float> gradients) {
  const auto legal = std::ssize(probabilities) - std::ranges::count(probabilities, 0.0F);
  const float uniform = 1 / static_cast<float>(legal);
  float barrier = 0;
  for (size_t a = 0; a < gradients.size(); ++a) {
    if (probabilities[a] == 0) continue;
    barrier -= uniform * log_probabilities[a];
    gradients[a] += weight * (probabilities[a] - uniform);
  }
  return weight * barrier;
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

    const Term policy = PolicyTerm(probabilities[step.action] / step.probability,
                                   (step.advantage - mean) / deviation, weights);
    // d log p(action) / d logit[a] = [a == action] - p(a)
    // d entropy / d logit[a]       = -p(a) (log p(a) + entropy)
    const std::span<float> gradients = outputs.logit_gradients.subspan(i * actions, actions);
    for (size_t a = 0; a < actions; ++a) {
      gradients[a] = share * probabilities[a] *
                     (weights.entropy * (log_probabilities[a] + entropy) - policy.derivative);
    }
    gradients[step.action] += share * policy.derivative;
    if (weights.barrier > 0) {
      losses.policy +=
          PullFromZero(probabilities, log_probabilities, share * weights.barrier, gradients);
    }
    if (!outputs.magnet_log_probabilities.empty()) {
      losses.policy +=
          PullTowardsMagnet(probabilities, log_probabilities,
                            outputs.magnet_log_probabilities.subspan(i * actions, actions),
                            share * weights.magnet, gradients);
    }
    const Term value = ValueTerm(outputs.values[i], step, weights);
    outputs.value_gradients[i] = share * weights.value * value.derivative;

    losses.policy += share * policy.loss;
    losses.value += share * value.loss;
    losses.entropy += share * entropy;
  }
  return losses;
}

}  // namespace agon
