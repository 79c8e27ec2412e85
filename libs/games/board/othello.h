#pragma once

#include <cstdint>
#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Moves are a1 (top left) to h8, and pass. Scores count discs, and at the end the winner also gets
// the empty cells.
absl::StatusOr<std::unique_ptr<Game>> MakeOthello(RuleOptions& options);

// The cells at which `own` can play. Bit 0 is a1, and bit 1 is b1.
uint64_t OthelloMoves(uint64_t own, uint64_t other);

}  // namespace agon
