#pragma once

#include <span>

#include "agon/game.h"

namespace agon {

// Floats written for one position: a logit for every action, legal or not, and then the value for
// the mover, in [-1, 1].
inline size_t EvaluationSize(const GameInfo& info) { return info.num_actions + 1; }

// Judges positions, a batch at a time. One thread uses an evaluator.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // `outputs` has EvaluationSize floats for each position. No position is a finished game.
  virtual void Evaluate(std::span<const State* const> positions, std::span<float> outputs) = 0;

  // Evaluate in two halves, between which the caller may search while another processor works.
  // Begin has read the positions when it returns, and Finish has written the outputs. The two
  // alternate, but an evaluator may be destroyed after either.
  virtual void Begin(std::span<const State* const> positions, std::span<float> outputs) {
    Evaluate(positions, outputs);
  }
  virtual void Finish() {}
};

}  // namespace agon
