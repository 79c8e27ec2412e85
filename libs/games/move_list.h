#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "agon/game.h"

namespace agon {

// Reads moves as people and other programs write them: in any letter case, with or without
// separators and move numbers, and with PA, PS or -- for a pass. It does not check that they are
// legal. A line that may as well end in a score is refused.
absl::StatusOr<std::vector<Action>> ReadMoveList(const Game& game, std::string_view text);

}  // namespace agon
