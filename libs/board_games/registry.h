#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "board_games/game.h"

namespace agon {

// `spec` is a name with optional rules, as in "connect_four(rows=5)".
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec);

// As above, and FailedPrecondition unless this build has that version of the rules.
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec, int rules_version);

// Names a game's code, whatever its options: "connect_four/1".
std::string RulesId(const GameInfo& info);

// The RulesId of every game in this build.
std::vector<std::string> KnownRules();

}  // namespace agon
