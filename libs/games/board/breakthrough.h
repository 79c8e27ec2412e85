#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// On 8x8. The first player starts on ranks 1 and 2, and moves look like b2b3. Scores count
// captures, and 16 more for the win.
absl::StatusOr<std::unique_ptr<Game>> MakeBreakthrough(RuleOptions& options);

}  // namespace agon
