#include "play/network_policy.h"

#include <algorithm>

#include "math/softmax.h"

namespace agon {

NetworkPolicy::NetworkPolicy(const Strategy& strategy) : strategy_(strategy) {
  if (strategy.network == nullptr) return;
  hidden_state_.resize(strategy.network->layout->hidden_size());
  outputs_.resize(strategy.network->layout->actions());
}

std::span<const float> NetworkPolicy::Probabilities(const Observation& observation,
                                                    std::span<const Action> legal) {
  const float uniform = 1 / static_cast<float>(legal.size());
  if (strategy_.network == nullptr) {
    outputs_.assign(legal.size(), uniform);
    return outputs_;
  }
  strategy_.network->Forward(observation, hidden_state_, outputs_);
  const std::span of_legal = std::span(outputs_).first(legal.size());
  for (size_t i = 0; i < legal.size(); ++i) of_legal[i] = outputs_[legal[i]];
  if (strategy_.greedy) {
    const auto best = std::ranges::max_element(of_legal);
    std::ranges::fill(of_legal, strategy_.epsilon * uniform);
    *best += 1 - strategy_.epsilon;
  } else {
    Softmax(of_legal);
  }
  return of_legal;
}

Action NetworkPolicy::Choose(Turn& turn, const Observation& observation) {
  const std::span<const Action> legal = turn.LegalActions();
  const std::span<const float> probabilities = Probabilities(observation, legal);
  const size_t chosen = turn.rng().Weighted(probabilities);
  probability_ = probabilities[chosen];
  return legal[chosen];
}

}  // namespace agon
