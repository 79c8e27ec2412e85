#pragma once

#include <cstdint>
#include <vector>

#include "temporal_logic/formula.h"

namespace agon {

// Says, from their shapes alone, whether one subformula implies another on every trace that is not
// empty. A yes is always right. It finds that F[0,3] a implies F[0,5] a, without which a monitor
// would be built with a state for every set of pending deadlines.
class Implication {
 public:
  Implication() = default;
  // `nodes` are in negation normal form, and no two are equal.
  explicit Implication(std::vector<Formula::Node> nodes)
      : nodes_(std::move(nodes)), answers_(nodes_.size() * nodes_.size(), Answer::kUnknown) {}

  bool Holds(int premise, int conclusion);

 private:
  enum class Answer : uint8_t { kUnknown, kNo, kYes };

  bool Derive(int premise, int conclusion);

  std::vector<Formula::Node> nodes_;
  std::vector<Answer> answers_;  // By premise, and then conclusion.
};

}  // namespace agon
