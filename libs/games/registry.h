#pragma once

// Every game, built in or from a plug-in, by name. A `spec` is a name with optional rules, as in
// "connect_four(rows=5)", or the path of a Gambit file.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "agon/game.h"
#include "agon/world.h"
#include "games/traits.h"

namespace agon {

class RuleOptions;

// A game with turns, or one with simultaneous moves.
using AnyGame = std::variant<std::unique_ptr<Game>, std::unique_ptr<World>>;
using GameMaker = std::function<absl::StatusOr<AnyGame>(RuleOptions&)>;

// A built-in game that is newer than a user's plug-in gives up its name to the plug-in. Such games
// count their rules' versions from here, so that runs and models of the two are never mixed up.
inline constexpr int kYieldingRulesVersion = 1001;

// Adds a plug-in's game, unless its name is taken. One that `yields` gives up its name to the next.
absl::Status RegisterGame(const std::string& name, GameMaker make, bool yields = false);

std::vector<std::string> GameNames();

absl::StatusOr<AnyGame> LoadAnyGame(std::string_view spec);

// These refuse a game of the other kind.
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec);
absl::StatusOr<std::unique_ptr<World>> LoadWorld(std::string_view spec);

// As above, and FailedPrecondition unless this build has that version of the rules.
absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec, int rules_version);

// Empty if the game does not load.
std::optional<Traits> TraitsOf(std::string_view spec);

// Names a game's code, whatever its options: "connect_four/1".
std::string RulesId(const GameInfo& info);
std::string RulesId(const WorldInfo& info);
// That of every game that comes from a file.
std::string GameFileRulesId();

// The RulesId of every game that loads.
std::vector<std::string> KnownRules();

}  // namespace agon
