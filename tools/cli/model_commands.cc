// analyze and play.

#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "games/moves.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"
#include "tools/cli/position_lines.h"

namespace agon {
namespace {

struct AnalyzeArgs {
  EngineArgs player;
  std::string positions = "-";
  bool json = false;
};

struct PlayArgs {
  EngineArgs player;
  std::string seat = "first";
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

// A person's side of a game.
class Human {
 public:
  explicit Human(Engine& engine) : engine_(engine) {}

  // Asks until a legal move is played, in this position or one that was gone back to. False if the
  // person quits.
  bool Move(State& state) {
    std::cout << '\n' << state.ToString();
    while (true) {
      std::cout << "Your move: " << std::flush;
      std::string line;
      if (!std::getline(std::cin, line)) return false;
      const std::string_view word = absl::StripAsciiWhitespace(line);
      if (word == "quit") return false;
      if (word == "hint") {
        Hint(state);
      } else if (word == "undo") {
        Undo(state);
      } else if (const absl::Status status = Try(state, word); !status.ok()) {
        std::cout << status.message() << '\n';
      } else {
        return true;
      }
    }
  }

 private:
  void Hint(const State& state) {
    const SearchResult result = engine_.Think(state);
    std::cout << absl::StrFormat("Agon would play %s (your value: %+.2f%s)\n",
                                 engine_.game().ActionName(result.best), result.value,
                                 result.proven ? ", proven" : "");
  }

  void Undo(State& state) {
    if (earlier_.empty()) {
      std::cout << "You have made no move to take back.\n";
      return;
    }
    state.CopyFrom(*earlier_.back());
    earlier_.pop_back();
    std::cout << '\n' << state.ToString();
  }

  absl::Status Try(State& state, std::string_view word) {
    AGON_ASSIGN_OR_RETURN(const Action action, ParseMove(engine_.game(), word));
    std::unique_ptr<State> before = state.Clone();
    AGON_RETURN_IF_ERROR(PlayIfLegal(engine_.game(), state, action));
    earlier_.push_back(std::move(before));
    return absl::OkStatus();
  }

  Engine& engine_;
  std::vector<std::unique_ptr<State>> earlier_;  // The positions in which the person has moved.
};

absl::Status Play(const Globals& globals, const PlayArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, Engine::Load(globals, args.player));
  const Game& game = engine->game();
  const Player seat = args.seat == "first" ? 0 : 1;
  const std::unique_ptr<State> state = game.NewState();
  std::vector<Action> first_moves;
  state->LegalActions(first_moves);
  std::cout << "You move " << args.seat << " in " << game.info().spec
            << ". Type a move, written like " << game.ActionName(first_moves[0])
            << ", or hint, undo or quit.\n";
  Human human(*engine);
  std::optional<Outcome> end;
  for (; !end; end = state->outcome()) {
    if (state->mover() != seat) {
      const SearchResult result = engine->Think(*state);
      std::cout << absl::StrFormat("Agon plays %s (its value: %+.2f)\n",
                                   game.ActionName(result.best), result.value);
      state->Play(result.best);
    } else if (!human.Move(*state)) {
      std::cout << "\nThe game is left unfinished.\n";
      return absl::OkStatus();
    }
  }
  const std::array<const char*, 3> verdicts = {"Agon wins", "A draw", "You win"};
  std::cout << '\n'
            << state->ToString() << verdicts[end->ReturnFor(seat) + 1] << " (" << end->end_reason
            << ").\n";
  return absl::OkStatus();
}

}  // namespace

void AddModelCommands(Cli& cli) {
  auto [analyze, args] = cli.Add("analyze", "Give a model's move and value for positions", Analyze);
  AddEngineOptions(analyze, args.player);
  analyze.Text("--positions", args.positions,
               "A file with one move list a line; - is standard input");
  analyze.Flag("--json", args.json, kJsonHelp);

  auto [play, play_args] = cli.Add("play", "Play against a model in the terminal", Play);
  AddEngineOptions(play, play_args.player);
  play.Choice("--seat", play_args.seat, {"first", "second"}, "When you move");
}

}  // namespace agon
