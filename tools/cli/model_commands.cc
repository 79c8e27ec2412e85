// analyze and play.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/model_source.h"
#include "games/chance.h"
#include "games/moves.h"
#include "games/registry.h"
#include "search/searchable.h"
#include "tools/cli/browser_game.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"
#include "tools/cli/position_lines.h"
#include "tools/cli/terminal_game.h"

namespace agon {
namespace {

struct AnalyzeArgs {
  EngineArgs player;
  std::string positions = "-";
  bool json = false;
};

struct PlayArgs {
  EngineArgs player;
  std::string game;
  std::string seat = "first";
  std::optional<int64_t> seed;
  bool browser = false;
  int port = 0;
};

// Without the digits that widening a float would add.
double Rounded(double value) { return std::round(value * 1e7) / 1e7; }

absl::StatusOr<Json> AnalyzePosition(Engine& engine, const State& state) {
  AGON_RETURN_IF_ERROR(CheckPlayerMoves(state));
  const Analysis result = engine.Analyze(state);
  const Game& game = engine.game();
  Json json = {{"move", game.ActionName(result.best)},
               {"value", Rounded(engine.ExpectedReturn(result.value))},
               {"proven", result.proven}};
  for (size_t i = 0; i < result.actions.size(); ++i) {
    const std::string move = game.ActionName(result.actions[i]);
    const std::optional<float>& value = result.values[i];
    json["policy"][move] = Rounded(result.policy[i]);
    json["visits"][move] = result.visits[i];
    json["values"][move] = value ? Json(Rounded(engine.ExpectedReturn(*value))) : Json();
  }
  for (const Action action : result.variation) json["pv"].push_back(game.ActionName(action));
  return json;
}

std::string AnalysisAsText(const Json& json) {
  if (json.contains("error")) return "error: " + json["error"].get<std::string>();
  std::string line =
      absl::StrFormat("move %s, value %+.2f%s, policy", json["move"].get<std::string>(),
                      json["value"].get<double>(), json["proven"] ? " (proven)" : "");
  constexpr size_t kMostMovesListedInFull = 20;
  for (const auto& [move, share] : json["policy"].items()) {
    if (json["policy"].size() > kMostMovesListedInFull && share.get<double>() < 0.005) continue;
    absl::StrAppendFormat(&line, " %s:%.2f", move, share.get<double>());
  }
  return absl::StrCat(line, ", pv ",
                      absl::StrJoin(json["pv"].get<std::vector<std::string>>(), " "));
}

absl::Status Analyze(const Globals& globals, const AnalyzeArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, LoadEngine(globals, args.player));
  return AnswerPositions(
      engine->game(), args.positions,
      [&](const State& state) { return AnalyzePosition(*engine, state); },
      [&](const Json& json) { return args.json ? Dump(json) : AnalysisAsText(json); });
}

std::vector<std::string> SeatNames(int players) {
  std::vector<std::string> names(players);
  for (Player player = 0; player < players; ++player) names[player] = SeatName(player);
  return names;
}

// A legal move from the first position in which a player has one.
std::string ExampleMove(const Game& game) {
  const std::unique_ptr<State> state = game.NewState();
  std::vector<Action> legal = {0};
  for (; !state->outcome(); state->Play(legal[0])) {
    state->LegalActions(legal);
    if (!ChanceMoves(*state)) break;
  }
  return game.ActionName(legal[0]);
}

absl::StatusOr<std::unique_ptr<Opponent>> LoadOpponent(const Globals& globals,
                                                       const PlayArgs& args) {
  AGON_ASSIGN_OR_RETURN(auto model, LoadTrainedModel(globals, args.player.model, args.game));
  const Game* own = model->environment().game();
  if (own == nullptr) {
    return absl::InvalidArgumentError(args.player.model +
                                      " plays a game without turns; watch it with `agon games`");
  }
  if (!args.game.empty()) {
    AGON_ASSIGN_OR_RETURN(const std::unique_ptr<Game> named, LoadGame(args.game));
    if (named->info().spec != own->info().spec) {
      return absl::InvalidArgumentError(absl::StrCat(args.player.model, " plays ", own->info().spec,
                                                     ", not ", named->info().spec));
    }
  }
  if (model->board_model() == nullptr) return AsOpponent(std::move(model));
  AGON_ASSIGN_OR_RETURN(std::shared_ptr<Engine> engine, MakeEngine(*model, args.player));
  return AsOpponent(std::move(engine));
}

absl::Status Play(const Globals& globals, const PlayArgs& args) {
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<Opponent> opponent, LoadOpponent(globals, args));
  const Game& game = opponent->game();
  const std::vector<std::string> seats = SeatNames(game.info().players);
  const auto seat = static_cast<Player>(std::ranges::find(seats, args.seat) - seats.begin());
  if (seat == game.info().players) {
    return absl::InvalidArgumentError(
        absl::StrCat(game.info().spec, " has no ", args.seat, " player"));
  }
  const uint64_t seed = args.seed.value_or(std::random_device()());
  if (args.browser) return PlayInBrowser(*opponent, seat, seed, args.port);
  if (args.port != 0) return absl::InvalidArgumentError("--port is for --browser");
  std::cout << "You move " << args.seat << " in " << game.info().spec
            << ". Type a move, written like " << ExampleMove(game) << ", or hint, undo or quit.\n";
  const std::unique_ptr<State> last = PlayInTerminal(*opponent, seat, seed);
  if (last->outcome()) {
    std::cout << '\n' << last->ToString() << Verdict(game, *last, seat) << '\n';
  } else {
    std::cout << "\nThe game is left unfinished.\n";
  }
  return absl::OkStatus();
}

}  // namespace

void AddModelCommands(Cli& cli) {
  auto [analyze, args] = cli.Add("analyze", "Give a model's move and value for positions", Analyze);
  AddEngineOptions(analyze, args.player);
  analyze.Text("--positions", args.positions,
               "A file with one move list a line; - is standard input");
  analyze.Flag("--json", args.json, kJsonHelp);

  auto [play, play_args] =
      cli.Add("play", "Play against a model, in the terminal or a browser", Play);
  AddEngineOptions(play, play_args.player);
  play.Choice("--seat", play_args.seat, SeatNames(kMaxPlayers), "When you move");
  play.Number("--seed", play_args.seed,
              "For the dice and for mixed policies; by default it differs in every game");
  play.Text("--game", play_args.game, "The game, if a table or a file does not say where it is");
  play.Flag("--browser", play_args.browser,
            "Serve a page on this machine, and print its private address");
  play.Number("--port", play_args.port, 0, 65535, "The page's port; 0 picks a free one");
}

}  // namespace agon
