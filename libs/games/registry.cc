#include "games/registry.h"

#include <map>

#include "base/text.h"
#include "games/board/breakthrough.h"
#include "games/board/connect_four.h"
#include "games/board/go.h"
#include "games/board/othello.h"
#include "games/board/tic_tac_toe.h"
#include "games/rule_options.h"

namespace agon {
namespace {

std::map<std::string, GameMaker>& Makers() {
  static std::map<std::string, GameMaker> makers = {
      {"breakthrough", MakeBreakthrough}, {"connect_four", MakeConnectFour}, {"go", MakeGo},
      {"othello", MakeOthello},           {"tic_tac_toe", MakeTicTacToe},
  };
  return makers;
}

}  // namespace

void RegisterGame(const std::string& name, GameMaker make) {
  Makers().emplace(name, std::move(make));
}

std::vector<std::string> GameNames() {
  std::vector<std::string> names;
  for (const auto& [name, make] : Makers()) names.push_back(name);
  return names;
}

absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec) {
  AGON_ASSIGN_OR_RETURN(RuleOptions options, RuleOptions::Parse(spec));
  if (const auto found = Makers().find(options.game()); found != Makers().end()) {
    return found->second(options);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown game ", Quote(options.game()),
                   DidYouMean(options.game(), GameNames(), "board games"),
                   " A plug-in's game needs --plugin-dir"));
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
  for (const std::string& name : GameNames()) {
    if (const auto game = LoadGame(name); game.ok()) ids.push_back(RulesId((*game)->info()));
  }
  return ids;
}

}  // namespace agon
