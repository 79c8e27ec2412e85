#include "search/rollout_evaluator.h"

#include <algorithm>

namespace agon {

void RolloutEvaluator::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  std::ranges::fill(outputs, 0.0F);
  for (size_t i = 0; i < positions.size(); ++i) {
    const std::unique_ptr<State> state = positions[i]->Clone();
    std::optional<Outcome> end;
    while (!end) {
      state->Play(state->RandomAction(rng_));
      end = state->outcome();
    }
    outputs[(i + 1) * (outputs.size() / positions.size()) - 1] =
        static_cast<float>(end->ReturnFor(positions[i]->mover()));
  }
}

std::unique_ptr<EvaluationQueue> RolloutQueue(const GameInfo& info, uint64_t seed) {
  return std::make_unique<EvaluationQueue>(info, std::make_unique<RolloutEvaluator>(seed),
                                           EvaluationQueue::kNoSharing);
}

}  // namespace agon
