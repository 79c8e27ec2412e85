#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "agon/game.h"
#include "base/status.h"

namespace agon {

class RuleOptions;

using GameMaker = std::function<absl::StatusOr<std::unique_ptr<Game>>(RuleOptions&)>;

// Adds to the built-in games. Call it before any thread loads one.
void RegisterGame(const std::string& name, GameMaker make);

std::vector<std::string> GameNames();

// `spec` is a name with optional rules, as in "connect_four(rows=5)".
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec);

// As above, and FailedPrecondition unless this build has that version of the rules.
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec, int rules_version);

// Names a game's code, whatever its options: "connect_four/1".
std::string RulesId(const GameInfo& info);

// The RulesId of every game that loads.
std::vector<std::string> KnownRules();

}  // namespace agon
