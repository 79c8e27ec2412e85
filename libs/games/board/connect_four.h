#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Options: rows (6), columns (7) and players (2, or 3). Moves are column numbers from 1. Row 0 is
// the bottom.
absl::StatusOr<std::unique_ptr<Game>> MakeConnectFour(RuleOptions& options);

}  // namespace agon
