// games and verify.

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/connection.h"
#include "client/verify.h"
#include "games/board/sgf.h"
#include "games/registry.h"
#include "methods/methods.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct GamesArgs {
  std::string run;
  std::optional<int64_t> seed;
  std::optional<int64_t> generation;
  std::string model;
  std::string outcome;
  std::string end_reason;
  std::string format = "jsonl";
  bool boards = false;
  bool json = false;
};

struct VerifyArgs {
  std::string run;
  bool json = false;
};

void PrintGame(const v1::GameRecord& game, int64_t seed, const Json& replayed, bool as_text) {
  if (as_text) {
    std::cout << absl::StrFormat(
        "seed %d game %d, generation %d, %s (%s): %s\n", seed, game.id(), game.generation(),
        game.outcome(), game.end_reason(),
        absl::StrJoin(replayed.at("moves").get<std::vector<std::string>>(), " "));
    for (const Json& board : replayed.value("boards", Json::array())) {
      std::cout << board.get<std::string>() << '\n';
    }
    return;
  }
  Json json = {{"id", game.id()}, {"seed", seed}, {"generation", game.generation()}};
  json.update(replayed);
  json.update({{"end_reason", game.end_reason()},
               {"outcome", game.outcome()},
               {"returns", game.returns()},
               {"model", game.model()}});
  std::cout << Dump(json) << '\n';
}

absl::Status PrintSgf(const v1::Config& config, const v1::GameRecord& record,
                      const std::string& run_id, int64_t seed) {
  if (!config.has_alphazero())
    return absl::InvalidArgumentError("SGF is for Go, but run " + run_id + " has no board game");
  AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
  AGON_ASSIGN_OR_RETURN(
      const std::string sgf,
      ToSgf(*game, std::vector<Action>(record.actions().begin(), record.actions().end()),
            absl::StrFormat("%s, seed %d, generation %d, game %d", run_id, seed,
                            record.generation(), record.id())));
  std::cout << sgf << '\n';
  return absl::OkStatus();
}

absl::Status Games(const Globals& globals, const GamesArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  const v1::Config& config = snapshot.run().config();
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(snapshot.run()));
  AGON_ASSIGN_OR_RETURN(const GameReader replay, method->MakeGameReader(config));
  if (args.seed &&
      (*args.seed < config.seed() || *args.seed >= config.seed() + config.num_runs())) {
    return absl::InvalidArgumentError(absl::StrCat("run ", run.id, " has no seed ", *args.seed));
  }
  auto query = ForRun<v1::ListGamesRequest>(run.id);
  if (args.generation) query.set_generation(*args.generation);
  if (!args.model.empty()) query.set_model(ToUtf8(args.model));
  if (!args.outcome.empty()) query.set_outcome(ToUtf8(args.outcome));
  if (!args.end_reason.empty()) query.set_end_reason(ToUtf8(args.end_reason));
  for (int index = 0; index < config.num_runs(); ++index) {
    const int64_t seed = Trial{snapshot.run(), index}.seed();
    if (args.seed.value_or(seed) != seed) continue;
    query.set_trial(index);
    AGON_RETURN_IF_ERROR(run.store().ForEachGame(query, [&](const v1::GameRecord& game) {
      const absl::StatusOr<Json> replayed = replay(game, args.boards);
      if (!replayed.ok()) return replayed.status();
      if (args.format == "sgf" && !args.json) return PrintSgf(config, game, run.id, seed);
      PrintGame(game, seed, *replayed, args.format == "text" && !args.json);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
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
