#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Option: size. Moves are a1, at the top left, and so on. The first player joins the top and the
// bottom. There is no swap rule.
absl::StatusOr<std::unique_ptr<Game>> MakeHex(RuleOptions& options);

}  // namespace agon
