#pragma once

#include <vector>

#include "nn/small/small_network.h"
#include "play/policy.h"

namespace agon {

// How a small network's first output becomes a choice among the legal actions.
struct Strategy {
  // Null for uniform play.
  const SmallNetwork* network = nullptr;
  // Whether the first largest output is taken. Otherwise the outputs are logits.
  bool greedy = false;
  // The share of uniform play that is mixed into a greedy choice.
  float epsilon = 0;
};

class NetworkPolicy : public Policy {
 public:
  // The strategy's network must outlive it.
  explicit NetworkPolicy(const Strategy& strategy);

  Action Act(Turn& turn) override {
    return Choose(turn, strategy_.network != nullptr ? turn.Observe() : Observation());
  }

  // That of each of `legal`, until the next call. It advances the hidden state.
  std::span<const float> Probabilities(const Observation& observation,
                                       std::span<const Action> legal);
  // That of the last action, when it was chosen.
  float probability() const { return probability_; }
  // The GRU's. It starts as zeros.
  std::span<float> hidden_state() { return hidden_state_; }

 protected:
  Action Choose(Turn& turn, const Observation& observation);

 private:
  Strategy strategy_;
  Floats hidden_state_;
  std::vector<float> outputs_;
  float probability_ = 1;
};

}  // namespace agon
