#pragma once

#include "absl/status/status.h"
#include "agon/game.h"

namespace agon {

// Checks the promises in game.h on `playouts` seeded random games. The error names the first broken
// promise and the moves that lead to it.
absl::Status CheckConformance(const Game& game, int playouts);

// The same on so few games that every run can afford it.
absl::Status CheckQuickly(const Game& game);

// The part of it that runs none of the game's code.
absl::Status CheckSizes(const GameInfo& info);

}  // namespace agon
