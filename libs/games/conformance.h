#pragma once

#include "absl/status/status.h"
#include "agon/game.h"

namespace agon {

// Checks the promises in game.h on `playouts` seeded random games. The error names the first broken
// promise and the moves that lead to it.
absl::Status CheckConformance(const Game& game, int playouts);

}  // namespace agon
