#include "games/registry.h"

#include <map>
#include <ranges>
#include <set>

#include "base/mutex.h"
#include "base/status.h"
#include "base/text.h"
#include "games/board/breakthrough.h"
#include "games/board/connect_four.h"
#include "games/board/go.h"
#include "games/board/hex.h"
#include "games/board/othello.h"
#include "games/board/tic_tac_toe.h"
#include "games/dice/pig.h"
#include "games/gambit/game_file.h"
#include "games/hidden/card_games.h"
#include "games/hidden/phantom.h"
#include "games/worlds/families.h"
#include "games/worlds/matrix_presets.h"

namespace agon {
namespace {

struct Entry {
  GameMaker make;
  // See kYieldingRulesVersion. Every game that is added from now on must set it.
  bool yields_to_plugins = false;
};

GameMaker WithTurns(absl::StatusOr<std::unique_ptr<Game>> (*make)(RuleOptions&)) {
  return [make](RuleOptions& options) -> absl::StatusOr<AnyGame> { return make(options); };
}

GameMaker WithoutOptions(const std::function<absl::StatusOr<std::unique_ptr<World>>()>& make) {
  return [make](RuleOptions& options) -> absl::StatusOr<AnyGame> {
    AGON_RETURN_IF_ERROR(options.Finish().status());
    return make();
  };
}

GameMaker Pursuit(PursuitVariant variant, int agents) {
  return WithoutOptions([=] { return MakePursuit(variant, agents); });
}

std::map<std::string, Entry> BuiltInGames() {
  std::map<std::string, Entry> games = {
      {"breakthrough", {WithTurns(MakeBreakthrough)}},
      {"connect_four", {WithTurns(MakeConnectFour)}},
      {"go", {WithTurns(MakeGo)}},
      {"hex", {WithTurns(MakeHex), /*yields_to_plugins=*/true}},
      {"othello", {WithTurns(MakeOthello)}},
      {"pig", {WithTurns(MakePig), /*yields_to_plugins=*/true}},
      {"tic_tac_toe", {WithTurns(MakeTicTacToe)}},
      {"dark_hex", {WithTurns(MakeDarkHex), /*yields_to_plugins=*/true}},
      {"goofspiel", {WithTurns(MakeGoofspiel), /*yields_to_plugins=*/true}},
      {"kuhn_poker", {WithTurns(MakeKuhnPoker), /*yields_to_plugins=*/true}},
      {"leduc_poker", {WithTurns(MakeLeducPoker), /*yields_to_plugins=*/true}},
      {"liars_dice", {WithTurns(MakeLiarsDice), /*yields_to_plugins=*/true}},
      {"phantom_ttt", {WithTurns(MakePhantomTicTacToe), /*yields_to_plugins=*/true}},

      {"capture_2", {Pursuit(PursuitVariant::kCapture, 2)}},
      {"capture_3", {Pursuit(PursuitVariant::kCapture, 3)}},
      {"chemistry", {WithoutOptions(MakeChemistry)}},
      {"classic_2", {Pursuit(PursuitVariant::kClassic, 2)}},
      {"classic_3", {Pursuit(PursuitVariant::kClassic, 3)}},
      {"coins", {WithoutOptions(MakeCoins)}},
      {"gift_refinements", {WithoutOptions(MakeGiftRefinements)}},
      {"harvest", {WithoutOptions(MakeHarvest)}},
      {"territory", {WithoutOptions(MakeTerritory)}},
  };
  for (const std::string& name : MatrixGameNames()) {
    games[name].make = WithoutOptions([name] { return LoadMatrixGame(name); });
  }
  return games;
}

struct Entries {
  static Entries& All() {
    static auto* const kAll = new Entries;
    return *kAll;
  }

  Mutex mutex;
  std::map<std::string, Entry> by_name ABSL_GUARDED_BY(mutex) = BuiltInGames();
};

// Empty if there is no such game.
GameMaker MakerOf(const std::string& name) {
  Entries& entries = Entries::All();
  const MutexLock lock(entries.mutex);
  const auto found = entries.by_name.find(name);
  return found == entries.by_name.end() ? nullptr : found->second.make;
}

template <typename Kind>
absl::StatusOr<std::unique_ptr<Kind>> LoadAs(std::string_view spec, std::string_view otherwise) {
  AGON_ASSIGN_OR_RETURN(AnyGame game, LoadAnyGame(spec));
  if (auto* wanted = std::get_if<std::unique_ptr<Kind>>(&game)) return std::move(*wanted);
  return absl::InvalidArgumentError(absl::StrCat("in ", spec, ", ", otherwise));
}

}  // namespace

absl::Status RegisterGame(const std::string& name, GameMaker make, bool yields) {
  Entries& entries = Entries::All();
  const MutexLock lock(entries.mutex);
  if (const auto found = entries.by_name.find(name);
      found != entries.by_name.end() && !found->second.yields_to_plugins) {
    return absl::InvalidArgumentError("there is a game called " + name + " already");
  }
  entries.by_name[name] = {std::move(make), yields};
  return absl::OkStatus();
}

std::vector<std::string> GameNames() {
  Entries& entries = Entries::All();
  const MutexLock lock(entries.mutex);
  const auto names = std::views::keys(entries.by_name);
  return {names.begin(), names.end()};
}

absl::StatusOr<AnyGame> LoadAnyGame(std::string_view spec) {
  if (IsGameFile(spec)) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadGameFile(std::string(spec)));
    return Annotate(ParseGameFile(bytes), spec);
  }
  AGON_ASSIGN_OR_RETURN(RuleOptions options, RuleOptions::Parse(spec));
  if (const GameMaker make = MakerOf(options.game())) return make(options);
  return absl::InvalidArgumentError(absl::StrCat("unknown game ", Quote(options.game()),
                                                 DidYouMean(options.game(), GameNames(), "games"),
                                                 " A plug-in's game needs --plugin-dir"));
}

absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec) {
  return LoadAs<Game>(spec, "the players move at the same time, but this needs a game with turns");
}

absl::StatusOr<std::unique_ptr<World>> LoadWorld(std::string_view spec) {
  return LoadAs<World>(spec, "the players take turns, but this needs simultaneous moves");
}

absl::StatusOr<std::unique_ptr<Game>> LoadGame(std::string_view spec, int rules_version) {
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<Game> game, LoadGame(spec));
  const int own_version = game->info().rules_version;
  if (own_version == rules_version) return game;
  const bool of_a_plugin =
      own_version >= kYieldingRulesVersion && rules_version < kYieldingRulesVersion;
  return absl::FailedPreconditionError(absl::StrCat(
      "made with version ", rules_version, " of the rules of ", game->info().spec,
      ", but this build has version ", own_version,
      of_a_plugin ? ". That was a plug-in's game of the same name, which needs --plugin-dir" : ""));
}

std::optional<Traits> TraitsOf(std::string_view spec) {
  if (IsGameFile(spec)) return Traits{.hidden_information = true};
  const absl::StatusOr<AnyGame> loaded = LoadAnyGame(spec);
  if (!loaded.ok()) return std::nullopt;
  if (const auto* game = std::get_if<std::unique_ptr<Game>>(&*loaded)) {
    return Traits{.hidden_information = (*game)->info().hidden_information};
  }
  return Traits{.simultaneous = true};
}

std::string RulesId(const GameInfo& info) {
  return absl::StrCat(info.spec.substr(0, info.spec.find('(')), "/", info.rules_version);
}

std::string RulesId(const WorldInfo& info) {
  return absl::StrCat(info.family, "/", info.rules_version);
}

std::string GameFileRulesId() { return absl::StrCat(kGameFileFamily, "/", kYieldingRulesVersion); }

std::vector<std::string> KnownRules() {
  std::set<std::string> ids = {GameFileRulesId()};
  for (const std::string& name : GameNames()) {
    if (const absl::StatusOr<AnyGame> loaded = LoadAnyGame(name); loaded.ok()) {
      ids.insert(std::visit([](const auto& game) { return RulesId(game->info()); }, *loaded));
    }
  }
  return {ids.begin(), ids.end()};
}

}  // namespace agon
