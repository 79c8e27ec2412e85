#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Options: target, sides and moves. A player's moves are roll and stop, and chance's are the faces.
absl::StatusOr<std::unique_ptr<Game>> MakePig(RuleOptions& options);

}  // namespace agon
