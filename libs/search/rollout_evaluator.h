#pragma once

#include "base/random.h"
#include "search/evaluation_queue.h"
#include "search/evaluator.h"

namespace agon {

// Knows nothing: equal logits, and the result of one random playout as the value.
class RolloutEvaluator final : public Evaluator {
 public:
  RolloutEvaluator(const GameInfo& info, uint64_t seed) : codec_(info), rng_(seed) {}

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override;

 private:
  ValueCodec codec_;
  Rng rng_;
};

// A queue in which every request gets a playout of its own.
std::unique_ptr<EvaluationQueue> RolloutQueue(const GameInfo& info, uint64_t seed);

}  // namespace agon
