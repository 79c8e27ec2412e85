#pragma once

// Exact values of a policy that plays every seat, by walking the whole game tree.

#include <cstdint>
#include <optional>
#include <stop_token>

#include "absl/status/statusor.h"
#include "search/evaluation_queue.h"

namespace agon {

// The unfinished positions in the tree, counting each once for every way to reach it. Empty if
// there are more than `limit`.
std::optional<int64_t> TreeSize(const Game& game, int64_t limit);

// Expected returns, by player.
struct PolicyValues {
  PerPlayer<double> following{};
  // When that player alone plays as well as it can against the policy.
  PerPlayer<double> deviating{};
};

// The policy is the softmax of the evaluator's logits over the legal actions, or uniform if that is
// null. Cancelled if a stop is requested.
absl::StatusOr<PolicyValues> SolvePolicy(const Game& game, EvaluationQueue* policy,
                                         const std::stop_token& stop = {});

}  // namespace agon
