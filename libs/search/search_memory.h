#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "agon/game.h"

namespace agon {

// About the most nodes that one simulation adds, if no player has more legal actions than this.
int64_t NodesPerSimulation(const GameInfo& info, int64_t legal_actions);

// About the most memory that `searches` searches of `simulations` each take together. Refuses
// what this process has no room for.
absl::StatusOr<double> SearchMemory(const Game& game, int simulations, int64_t searches = 1);

}  // namespace agon
