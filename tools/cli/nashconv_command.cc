// nashconv.

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "absl/strings/str_format.h"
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
  std::string config;
  std::vector<std::string> overrides;
  std::optional<std::string> policy;
  std::string mode;
  bool json = false;
};

void PrintMeasurement(const Json& measured) {
  const auto number = [](const Json& value) {
    const double exact = value.get<double>();
    // Six decimals would show a tiny payoff as 0. Below 1e-13, it is taken for a rounding error.
    const bool tiny = std::abs(exact) > 1e-13 && std::abs(exact) < 1e-4;
    return tiny ? absl::StrFormat("%.2e", exact) : absl::StrFormat("%.6f", exact);
  };
  std::vector<std::vector<std::string>> rows = {{"AGENT", "VALUE", "BEST RESPONSE", "GAIN"}};
  for (size_t i = 0; i < measured["gains"].size(); ++i) {
    rows.push_back({absl::StrCat(i), number(measured["values"][i]),
                    number(measured["best_response_values"][i]), number(measured["gains"][i])});
  }
  PrintTable(rows);
  std::cout << "NashConv " << number(measured["nashconv"]);
  if (measured["mode"] == "exact") {
    std::cout << " (exact, over " << measured["states"] << " states)\n";
    return;
  }
  if (measured["mode"] == "upper_bound") {
    std::cout << " (upper_bound, over " << measured["states"] << " states)\n"
              << "The best responses see the whole state, which the agents do not. The true value "
                 "may be lower.\n";
    return;
  }
  std::cout << " (sampled, over " << measured["episodes"] << " episodes)\n"
            << "The deviations that were found gain " << number(measured["low"]) << " to "
            << number(measured["high"]) << " in all. Better ones may exist.\n";
}

absl::Status NashConv(const Globals& globals, const NashConvArgs& args) {
  if (!args.policy) return absl::InvalidArgumentError("--policy is required: uniform, or a model");
  std::vector<std::string> overrides = args.overrides;
  if (!args.mode.empty()) overrides.push_back("nashconv.mode=" + args.mode);
  AGON_ASSIGN_OR_RETURN(const Json measured,
                        MeasureNashConv(globals, args.config, overrides, *args.policy, FollowRun));
  args.json ? PrintJson(measured) : PrintMeasurement(measured);
  return absl::OkStatus();
}

}  // namespace

void AddNashConvCommand(Cli& cli) {
  auto [command, args] = cli.Add("nashconv", "Measure what agents gain by deviating", NashConv);
  command.Text("CONFIG", args.config, kConfigHelp);
  command.Text("--policy", args.policy, "uniform, or a model. " + ModelHelp());
  command.Choice("--mode", args.mode, {"auto", "exact", "sampled"}, "Replaces nashconv.mode");
  command.Repeated("--set", args.overrides, kSetHelp);
  command.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
