// games and verify.

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/run_games.h"
#include "client/verify.h"
#include "games/board/sgf.h"
#include "games/registry.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct GamesArgs : GameQuery {
  std::string run;
  std::string format = "jsonl";
  bool json = false;
};

struct VerifyArgs {
  std::string run;
  bool json = false;
};

void PrintAsText(const ReplayedGame& game) {
  const v1::GameRecord& record = game.record;
  std::cout << absl::StrFormat(
      "seed %d game %d, generation %d, %s (%s): %s\n", game.seed, record.id(), record.generation(),
      record.outcome(), record.end_reason(),
      absl::StrJoin(game.replayed.at("moves").get<std::vector<std::string>>(), " "));
  for (const Json& board : game.replayed.value("boards", Json::array())) {
    std::cout << board.get<std::string>() << '\n';
  }
}

absl::Status PrintSgf(const ReplayedGame& game, const std::string& run_id) {
  if (!game.config.has_alphazero())
    return absl::InvalidArgumentError("SGF is for Go, but run " + run_id + " has no board game");
  const v1::GameRecord& record = game.record;
  AGON_ASSIGN_OR_RETURN(const auto rules, LoadGame(game.config.alphazero().game()));
  AGON_ASSIGN_OR_RETURN(
      const std::string sgf,
      ToSgf(*rules, std::vector<Action>(record.actions().begin(), record.actions().end()),
            absl::StrFormat("%s, seed %d, generation %d, game %d", run_id, game.seed,
                            record.generation(), record.id())));
  std::cout << sgf << '\n';
  return absl::OkStatus();
}

absl::Status Games(const Globals& globals, const GamesArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  const std::string format = args.json ? "jsonl" : args.format;
  return ForEachReplayedGame(run, args, [&](const ReplayedGame& game) {
    if (format == "sgf") return PrintSgf(game, run.id);
    if (format == "text") {
      PrintAsText(game);
    } else {
      std::cout << Dump(game.AsRow()) << '\n';
    }
    return absl::OkStatus();
  });
}

absl::Status Verify(const Globals& globals, const VerifyArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const Verification result, VerifyRun(run.store(), run.id));
  if (args.json) {
    PrintJson({{"run_id", run.id},
               {"ok", result.problems.empty()},
               {"problems", result.problems},
               {"games", result.games},
               {"pruned_games", result.pruned_games},
               {"stages", result.stages},
               {"checkpoints", result.checkpoints}});
  } else if (result.problems.empty()) {
    std::cout << absl::StrFormat(
        "run %s is sound: %d games (%d more pruned), %d stages, %d checkpoints\n", run.id,
        result.games, result.pruned_games, result.stages, result.checkpoints);
  }
  if (result.problems.empty()) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("run ", run.id, " is not sound:\n  ", absl::StrJoin(result.problems, "\n  ")));
}

}  // namespace

void AddRecordCommands(Cli& cli) {
  auto [games, args] = cli.Add("games", "Print a run's games, in id order", Games);
  games.Text("RUN", args.run, kRunHelp);
  games.Number("--seed", args.seed, "Only this trial's");
  games.Number("--generation", args.generation, "Only this generation's");
  games.Text("--model", args.model, "Only those played by the checkpoint with this SHA-256");
  games.Text("--outcome", args.outcome,
             "Only those with this result, such as draw, or 10 for a temporal game");
  games.Text("--end-reason", args.end_reason, "Only those that ended so");
  games.Choice("--format", args.format, {"jsonl", "text", "sgf"}, "One line a game; sgf is for Go");
  games.Flag("--boards", args.boards, "Also draw each position");
  games.Flag("--json", args.json, "The same as --format jsonl");

  auto [verify, verify_args] =
      cli.Add("verify", "Check a run's games, indexes, metrics and checkpoints", Verify);
  verify.Text("RUN", verify_args.run, kRunHelp);
  verify.Flag("--json", verify_args.json, kJsonHelp);
}

}  // namespace agon
