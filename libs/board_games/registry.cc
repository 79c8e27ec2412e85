#include "board_games/registry.h"

#include <array>

#include "base/text.h"
#include "board_games/breakthrough.h"
#include "board_games/connect_four.h"
#include "board_games/go.h"
#include "board_games/othello.h"
#include "board_games/rule_options.h"
#include "board_games/tic_tac_toe.h"

namespace agon {
namespace {

struct Entry {
  std::string_view name;
  absl::StatusOr<std::unique_ptr<Game>> (*make)(RuleOptions&);
};

constexpr std::array kGames = {
    Entry{"breakthrough", MakeBreakthrough},
    Entry{"connect_four", MakeConnectFour},
    Entry{"go", MakeGo},
    Entry{"othello", MakeOthello},
    Entry{"tic_tac_toe", MakeTicTacToe},
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec) {
  AGON_ASSIGN_OR_RETURN(RuleOptions options, RuleOptions::Parse(spec));
  std::vector<std::string> names;
  for (const Entry& entry : kGames) {
    if (entry.name == options.game()) return entry.make(options);
    names.emplace_back(entry.name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown game ", Quote(options.game()), DidYouMean(options.game(), names)));
}

absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec, int rules_version) {
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<Game> game, LoadGame(spec));
  if (game->info().rules_version != rules_version) {
    return absl::FailedPreconditionError(
        absl::StrCat("made with version ", rules_version, " of the rules of ", game->info().spec,
                     ", but this build has version ", game->info().rules_version));
  }
  return game;
}

std::string RulesId(const GameInfo& info) {
  return absl::StrCat(info.spec.substr(0, info.spec.find('(')), "/", info.rules_version);
}

std::vector<std::string> KnownRules() {
  std::vector<std::string> ids;
  ids.reserve(kGames.size());
  for (const Entry& entry : kGames) ids.push_back(RulesId(LoadGame(entry.name).value()->info()));
  return ids;
}

}  // namespace agon
