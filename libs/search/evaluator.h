#pragma once

#include <span>

#include "agon/game.h"
#include "search/values.h"

namespace agon {

// Floats written for one position: a logit for every action, legal or not, and then its values.
inline size_t EvaluationSize(const GameInfo& info) { return info.num_actions + ValueCount(info); }

// Judges positions, a batch at a time. One thread uses an evaluator.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // `outputs` has EvaluationSize floats for each position. A player moves in each.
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
