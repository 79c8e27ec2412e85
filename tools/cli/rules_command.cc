#include <algorithm>
#include <cmath>
#include <iostream>

#include "games/chance.h"
#include "games/conformance.h"
#include "games/moves.h"
#include "games/registry.h"
#include "games/worlds/conformance.h"
#include "tools/cli/cli.h"
#include "tools/cli/position_lines.h"

namespace agon {
namespace {

constexpr int kPlayouts = 2000;
constexpr int kWorldSteps = 100'000;

struct RulesArgs {
  std::string game;
  std::string action;
  std::optional<int64_t> depth;
  bool planes = false;
  bool json = false;
};

// By row, column and plane.
Json Planes(const GameInfo& info, const State& state) {
  std::vector<uint8_t> encoding(info.encoding_size());
  state.Encode(encoding);
  Json rows = Json::array();
  for (int i = 0; i < info.encoding_size(); ++i) {
    const int cell = i / info.planes;
    rows[cell / info.columns][cell % info.columns].push_back(encoding[i]);
  }
  return rows;
}

// Whole numbers are written as integers.
Json ReturnsAsJson(std::span<const double> returns) {
  Json json = Json::array();
  for (const double value : returns) {
    json.push_back(value == std::round(value) ? Json(std::llround(value)) : Json(value));
  }
  return json;
}

Json DescribePosition(const Game& game, const State& state, bool with_planes) {
  const std::optional<Outcome> end = state.outcome();
  std::vector<Action> legal;
  if (!end) state.LegalActions(legal);
  Json names = Json::array();
  for (const Action action : legal) names.push_back(game.ActionName(action));
  const Outcome outcome = end.value_or(Outcome());
  const int players = game.info().players;
  const PerPlayer<double> returns = end ? state.Returns() : PerPlayer<double>{};
  const PerPlayer<float> scores = state.AllScores();
  const bool player_moves = !end && !ChanceMoves(state);
  Json mover;
  if (!end) mover = player_moves ? Json(state.mover()) : Json("chance");
  Json json = {{"legal_moves", names},
               {"terminal", end.has_value()},
               {"mover", mover},
               {"returns", ReturnsAsJson(std::span(returns).first(players))},
               {"scores", std::vector(scores.begin(), scores.begin() + players)},
               {"end_reason", end ? Json(outcome.end_reason) : Json()}};
  if (!end && !player_moves) json["probabilities"] = ChanceProbabilities(state, legal);
  if (with_planes) {
    json.update({{"legal_actions", legal},
                 {"num_actions", game.info().num_actions},
                 {"planes", player_moves ? Planes(game.info(), state) : Json()}});
  }
  return json;
}

absl::Status CheckWorld(const RulesArgs& args) {
  if (args.action != "check") {
    return absl::InvalidArgumentError(args.game +
                                      " is not a board game, so it can only be checked");
  }
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<World> world, LoadWorld(args.game));
  AGON_RETURN_IF_ERROR(CheckConformance(*world, kWorldSteps));
  std::cout << (args.json ? Dump({{"game", args.game}, {"ok", true}, {"steps", kWorldSteps}})
                          : absl::StrCat(args.game, " conforms in ", kWorldSteps, " random steps"))
            << '\n';
  return absl::OkStatus();
}

absl::Status Rules(const Globals& /*globals*/, const RulesArgs& args) {
  if (args.depth.has_value() != (args.action == "perft")) {
    return absl::InvalidArgumentError("perft needs a DEPTH, and the other actions take none");
  }
  if (args.planes && args.action != "replay") {
    return absl::InvalidArgumentError("--planes is for replay");
  }
  if (TraitsOf(args.game).value_or(Traits()).simultaneous) return CheckWorld(args);
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<Game> game, LoadGame(args.game));
  const GameInfo& info = game->info();
  if (args.depth) {
    const int depth = static_cast<int>(std::min<int64_t>(*args.depth, INT32_MAX));
    // Past the cap every sequence has ended, and a count would take as long as it does at the cap.
    const bool past_cap = depth > info.move_cap && info.num_chance_actions == 0;
    std::cout << (past_cap ? 0 : Perft(*game->NewState(), depth)) << '\n';
    return absl::OkStatus();
  }
  if (args.action == "replay") {
    return AnswerPositions(
        *game, "-", [&](const State& state) { return DescribePosition(*game, state, args.planes); },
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
  rules.Flag("--planes", args.planes, "For replay: also give the network's input");
  rules.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
