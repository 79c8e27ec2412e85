// analyze and play.

#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "board_games/moves.h"
#include "inference/cpu_network.h"
#include "search/search.h"
#include "tools/cli/model_source.h"
#include "tools/cli/position_lines.h"

namespace agon {
namespace {

struct PlayerArgs {
  std::string model;
  int simulations = 600;
  bool fp32 = false;
};

struct AnalyzeArgs {
  PlayerArgs player;
  std::string positions = "-";
  bool json = false;
};

struct PlayArgs {
  PlayerArgs player;
  std::string seat = "first";
};

// A model that searches.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Load(const Globals& globals,
                                                      const PlayerArgs& args) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadModel(globals, args.model));
    AGON_ASSIGN_OR_RETURN(const Checkpoint model, Annotate(ParseCheckpoint(bytes), args.model));
    return std::make_unique<Engine>(model, args);
  }

  Engine(const Checkpoint& model, const PlayerArgs& args)
      : game_(model.game),
        network_(model, args.fp32 ? Precision::kFp32 : model.precision()),
        options_{.simulations = args.simulations} {}

  const Game& game() const { return *game_; }
  SearchResult Think(const State& state) { return SearchAlone(*game_, state, network_, options_); }

 private:
  std::shared_ptr<const Game> game_;
  CpuNetwork network_;
  SearchOptions options_;
};

// Without the digits that widening a float would add.
double Rounded(float value) { return std::round(value * 1e7) / 1e7; }

absl::StatusOr<Json> AnalyzePosition(Engine& engine, const State& state) {
  if (state.outcome()) return absl::InvalidArgumentError("the game is over");
  const SearchResult result = engine.Think(state);
  Json policy = Json::object();
  for (size_t i = 0; i < result.actions.size(); ++i) {
    policy[engine.game().ActionName(result.actions[i])] = Rounded(result.policy[i]);
  }
  return Json{{"move", engine.game().ActionName(result.best)},
              {"value", Rounded(result.value)},
              {"proven", result.proven},
              {"policy", policy}};
}

std::string AnalysisAsText(const Json& json) {
  if (json.contains("error")) return "error: " + json["error"].get<std::string>();
  std::string line =
      absl::StrFormat("move %s, value %+.2f%s, policy", json["move"].get<std::string>(),
                      json["value"].get<double>(), json["proven"] ? " (proven)" : "");
  for (const auto& [move, share] : json["policy"].items()) {
    absl::StrAppendFormat(&line, " %s:%.2f", move, share.get<double>());
  }
  return line;
}

absl::Status Analyze(const Globals& globals, const AnalyzeArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, Engine::Load(globals, args.player));
  return AnswerPositions(
      engine->game(), args.positions,
      [&](const State& state) { return AnalyzePosition(*engine, state); },
      [&](const Json& json) { return args.json ? Dump(json) : AnalysisAsText(json); });
}

// Asks until a legal move is played. False if the person quits.
bool PlayHumanMove(const Game& game, State& state) {
  std::cout << '\n' << state.ToString();
  while (true) {
    std::cout << "Your move: " << std::flush;
    std::string line;
    if (!std::getline(std::cin, line)) return false;
    const std::string_view word = absl::StripAsciiWhitespace(line);
    if (word == "quit") return false;
    const absl::StatusOr<Action> action = ParseMove(game, word);
    const absl::Status status = action.ok() ? PlayIfLegal(game, state, *action) : action.status();
    if (status.ok()) return true;
    std::cout << status.message() << '\n';
  }
}

absl::Status Play(const Globals& globals, const PlayArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, Engine::Load(globals, args.player));
  const Game& game = engine->game();
  const Player human = args.seat == "first" ? 0 : 1;
  std::cout << "You move " << args.seat << " in " << game.info().spec << ". Type a move, such as "
            << game.ActionName(0) << ", or quit.\n";
  const std::unique_ptr<State> state = game.NewState();
  std::optional<Outcome> end;
  for (; !end; end = state->outcome()) {
    if (state->mover() != human) {
      const SearchResult result = engine->Think(*state);
      std::cout << absl::StrFormat("Agon plays %s (its value: %+.2f)\n",
                                   game.ActionName(result.best), result.value);
      state->Play(result.best);
    } else if (!PlayHumanMove(game, *state)) {
      std::cout << "\nThe game is left unfinished.\n";
      return absl::OkStatus();
    }
  }
  const std::array<const char*, 3> verdicts = {"Agon wins", "A draw", "You win"};
  std::cout << '\n'
            << state->ToString() << verdicts[end->ReturnFor(human) + 1] << " (" << end->end_reason
            << ").\n";
  return absl::OkStatus();
}

void AddPlayerOptions(Command& command, PlayerArgs& args) {
  command.Text("MODEL", args.model, kModelHelp);
  command.Number("--simulations", args.simulations, 0, 10'000'000,
                 "Simulations a move; 0 is the bare network");
  command.Flag("--fp32", args.fp32, "Do not use int8");
}

}  // namespace

void AddModelCommands(Cli& cli) {
  auto [analyze, args] = cli.Add("analyze", "Give a model's move and value for positions", Analyze);
  AddPlayerOptions(analyze, args.player);
  analyze.Text("--positions", args.positions,
               "A file with one move list a line; - is standard input");
  analyze.Flag("--json", args.json, kJsonHelp);

  auto [play, play_args] = cli.Add("play", "Play against a model in the terminal", Play);
  AddPlayerOptions(play, play_args.player);
  play.Choice("--seat", play_args.seat, {"first", "second"}, "When you move");
}

}  // namespace agon
