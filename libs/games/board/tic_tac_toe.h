#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// No options. Moves are a1 to c3, with a1 at the top left.
absl::StatusOr<std::unique_ptr<Game>> MakeTicTacToe(RuleOptions& options);

}  // namespace agon
