// sweep.

#include <iostream>

#include "client/submission.h"
#include "client/sweep.h"
#include "tools/cli/launch.h"
#include "tools/cli/progress.h"
#include "tools/cli/results_command.h"

namespace agon {
namespace {

struct SweepArgs {
  std::string config;
  std::vector<std::string> variations;
  std::optional<std::string> run_id;
  Sweep sweep;
  LaunchOptions launch;
  bool json = false;
};

absl::Status RunSweep(const Globals& globals, const SweepArgs& args) {
  AGON_RETURN_IF_ERROR(CheckLaunchOptions(globals, args.launch));
  if (args.launch.detach && globals.coordinator.empty()) {
    return absl::InvalidArgumentError(
        "a local sweep trains its runs one by one, so --detach needs --coordinator; use nohup");
  }
  AGON_ASSIGN_OR_RETURN(const ConfigBuilder file, ReadConfig(args.config));
  Sweep sweep = args.sweep;
  sweep.name = args.run_id.value_or(DefaultRunId(args.config));
  for (const std::string& text : args.variations) {
    AGON_ASSIGN_OR_RETURN(sweep.variations.emplace_back(),
                          Annotate(ParseVariation(text), "--vary"));
  }
  TerminalWatcher watcher;
  AGON_ASSIGN_OR_RETURN(const std::vector<RunPlace> runs,
                        SubmitSweep(globals, file, sweep, watcher));
  std::vector<std::string> ids(runs.size());
  std::ranges::transform(runs, ids.begin(), &RunPlace::run_id);
  if (args.launch.detach) {
    for (const std::string& id : ids) std::cout << id << '\n';
    return absl::OkStatus();
  }
  absl::Status trained = TrainEach(runs, {args.launch.workers}, watcher);
  if (watcher.Interrupted()) {
    return absl::CancelledError("interrupted. The same command continues the sweep");
  }
  trained.Update(PrintResults(globals, ids, {args.json ? "json" : "table", /*summary=*/true}));
  return trained;
}

}  // namespace

void AddSweepCommand(Cli& cli) {
  auto [command, args] =
      cli.Add("sweep", "Train a run for each combination of values, or continue that", RunSweep);
  command.Text("CONFIG", args.config, kConfigHelp);
  command.Repeated("--vary", args.variations, "KEY=A,B,C, with YAML values; may be repeated");
  command.Repeated("--set", args.sweep.overrides, kSetHelp);
  command.Text("--run-id", args.run_id, "How the runs' ids start; the config's name if not given");
  command.Number("--max-runs", args.sweep.max_runs, 1, 10'000,
                 "Refuse more combinations than this");
  AddWorkersOption(command, args.launch.workers);
  command.Flag("--detach", args.launch.detach, "On a cluster: print the runs' ids, and leave them");
  command.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
