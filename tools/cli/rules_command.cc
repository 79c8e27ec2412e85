#include <iostream>

#include "board_games/conformance.h"
#include "board_games/moves.h"
#include "board_games/registry.h"
#include "tools/cli/cli.h"
#include "tools/cli/position_lines.h"

namespace agon {
namespace {

constexpr int kPlayouts = 2000;

struct RulesArgs {
  std::string game;
  std::string action;
  std::optional<int64_t> depth;
  bool json = false;
};

Json DescribePosition(const Game& game, const State& state) {
  const std::optional<Outcome> end = state.outcome();
  std::vector<Action> legal;
  if (!end) state.LegalActions(legal);
  Json names = Json::array();
  for (const Action action : legal) names.push_back(game.ActionName(action));
  const Outcome outcome = end.value_or(Outcome());
  return {{"legal_moves", names},
          {"terminal", end.has_value()},
          {"mover", end ? Json() : Json(state.mover())},
          {"returns", {outcome.ReturnFor(0), outcome.ReturnFor(1)}},
          {"scores", state.Scores()},
          {"end_reason", end ? Json(outcome.end_reason) : Json()}};
}

absl::Status Rules(const Globals& /*globals*/, const RulesArgs& args) {
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<Game> game, LoadGame(args.game));
  if (args.depth.has_value() != (args.action == "perft")) {
    return absl::InvalidArgumentError("perft needs a DEPTH, and the other actions take none");
  }
  const GameInfo& info = game->info();
  if (args.depth) {
    const int depth = static_cast<int>(std::min<int64_t>(*args.depth, info.move_cap + 1));
    // Past the cap every sequence has ended, and a count would take as long as it does at the cap.
    std::cout << (depth > info.move_cap ? 0 : Perft(*game->NewState(), depth)) << '\n';
    return absl::OkStatus();
  }
  if (args.action == "replay") {
    return AnswerPositions(
        *game, "-", [&](const State& state) { return DescribePosition(*game, state); },
        [](const Json& json) { return Dump(json); });
  }
  AGON_RETURN_IF_ERROR(CheckConformance(*game, kPlayouts));
  std::cout << (args.json ? Dump({{"game", info.spec}, {"ok", true}, {"playouts", kPlayouts}})
                          : absl::StrCat(info.spec, " conforms in ", kPlayouts, " random games"))
            << '\n';
  return absl::OkStatus();
}

}  // namespace

void AddRulesCommand(Cli& cli) {
  auto [rules, args] = cli.Add("rules", "Count, replay or check a game's moves", Rules);
  rules.Text("GAME", args.game, "A game, with optional rules as in connect_four(rows=5)");
  rules.Choice("ACTION", args.action, {"perft", "replay", "check"},
               "Count move sequences; replay lists from standard input; run the conformance suite");
  rules.Number("DEPTH", args.depth, "For perft");
  rules.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
