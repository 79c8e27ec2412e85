#include "search/rollout_evaluator.h"

#include <algorithm>

#include "games/random_play.h"

namespace agon {

void RolloutEvaluator::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  std::ranges::fill(outputs, 0.0F);
  const size_t width = outputs.size() / positions.size();
  for (size_t i = 0; i < positions.size(); ++i) {
    const std::unique_ptr<State> state = positions[i]->Clone();
    PlayOutAtRandom(*state, rng_);
    codec_.Write(codec_.FromReturns(state->Returns()), positions[i]->mover(),
                 outputs.subspan(i * width, width).last(codec_.count()));
  }
}

std::unique_ptr<EvaluationQueue> RolloutQueue(const GameInfo& info, uint64_t seed) {
  return std::make_unique<EvaluationQueue>(info, std::make_unique<RolloutEvaluator>(info, seed),
                                           EvaluationQueue::kNoSharing);
}

}  // namespace agon
