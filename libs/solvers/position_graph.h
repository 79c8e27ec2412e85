#pragma once

#include "solvers/tabular_game.h"

namespace agon {

// A game with perfect information, in which positions with the same key are merged. `states` is
// what CountStates gives.
absl::StatusOr<std::unique_ptr<TabularGame>> ListPositions(std::shared_ptr<const Game> game,
                                                           int64_t states);

}  // namespace agon
