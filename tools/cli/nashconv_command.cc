// nashconv.

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "client/model_source.h"
#include "client/nashconv_run.h"
#include "client/submission.h"
#include "schedule/run_status.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"

namespace agon {
namespace {

struct NashConvArgs {
  std::string game;
  std::vector<std::string> overrides;
  std::optional<std::string> policy;
  std::string mode;
  bool json = false;
};

void PrintMeasurement(const Json& measured) {
  PrintValues(measured["values"], measured["best_response_values"]);
  std::cout << "NashConv " << DescribeReturn(measured["nashconv"]);
  if (measured["mode"] == "exact") {
    std::cout << " (exact, over " << measured["states"] << " states)\n";
    return;
  }
  if (measured["mode"] == "upper_bound") {
    std::cout << " (upper_bound, over " << measured["states"] << " states)\n"
              << "A best response sees the whole state if its agent has too many histories, and "
                 "which member of a mixture plays. The true value may be lower.\n";
    return;
  }
  std::cout << " (sampled, over " << measured["episodes"] << " episodes)\n"
            << "The deviations that were found gain " << DescribeReturn(measured["low"]) << " to "
            << DescribeReturn(measured["high"]) << " in all. Better ones may exist.\n";
}

absl::Status NashConv(const Globals& globals, const NashConvArgs& args) {
  if (!args.policy)
    return absl::InvalidArgumentError("--policy is required: uniform, a table or a model");
  std::vector<std::string> overrides = args.overrides;
  if (!args.mode.empty()) overrides.push_back("nashconv.mode=" + args.mode);
  TerminalWatcher watcher;
  AGON_ASSIGN_OR_RETURN(
      const Json measured,
      MeasureNashConv(globals, args.game, overrides, *args.policy, {.workers = 1}, watcher));
  args.json ? PrintJson(measured) : PrintMeasurement(measured);
  return absl::OkStatus();
}

}  // namespace

void AddNashConvCommand(Cli& cli) {
  auto [command, args] = cli.Add("nashconv", "Measure what agents gain by deviating", NashConv);
  command.Text("GAME", args.game, kGameHelp);
  command.Text("--policy", args.policy,
               "uniform, a table's .json file, or a model. " + ModelHelp());
  command.Choice("--mode", args.mode, {"auto", "exact", "sampled"}, "Replaces nashconv.mode");
  command.Repeated("--set", args.overrides, kSetHelp);
  command.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
