// solve and policy.

#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/stop.h"
#include "client/policy_tables.h"
#include "client/submission.h"
#include "solvers/policy_file.h"
#include "solvers/solve.h"
#include "tools/cli/cli.h"
#include "tools/cli/file_formats.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"

namespace agon {
namespace {

struct SolveArgs {
  std::string game;
  double target = SolveOptions().target;
  std::string variant;
  std::optional<int64_t> iterations;
  std::optional<std::string> out;
  std::vector<std::string> overrides;
  bool json = false;
};

struct PolicyArgs {
  std::string model;
  std::string game;
  std::optional<std::string> out;
  std::vector<std::string> overrides;
};

// Refuses at the start what would fail only after the work.
absl::Status CheckTablePath(const std::optional<std::string>& out) {
  if (!out) return absl::OkStatus();
  AGON_RETURN_IF_ERROR(CheckExtension(*out, std::to_array<std::string_view>({".json"})));
  const Path folder = std::filesystem::absolute(*out).parent_path();
  return access(folder.c_str(), W_OK) == 0 ? absl::OkStatus() : FileError(errno, folder);
}

// A bar that fills as NashConv falls towards the target, on a log scale.
class SolveProgress {
 public:
  explicit SolveProgress(double target) : target_(std::max(target, 1e-15)) {}

  void Show(const Solution& solution) {
    const double nashconv = solution.values.NashConv();
    if (solution.iterations == 1) first_ = nashconv;
    if (SteadyNow() < next_time_) return;
    const std::string line =
        absl::StrFormat("NashConv %.3g after %d iterations", nashconv, solution.iterations);
    const bool on_terminal =
        bar_.Show(std::log(first_ / nashconv) / std::log(first_ / target_), line);
    if (!on_terminal) std::cerr << line << '\n';
    next_time_ = SteadyNow() + (on_terminal ? absl::Milliseconds(100) : absl::Seconds(10));
  }

 private:
  double target_;
  double first_ = 0;
  absl::Time next_time_ = SteadyNow() + absl::Seconds(1);
  ProgressBar bar_;
};

absl::StatusOr<Solution> SolveWithProgress(const TabularGame& game, const v1::Config& config,
                                           const SolveArgs& args) {
  SolveOptions options{.target = args.target};
  const std::string& variant =
      args.variant.empty() ? config.equilibrium().cfr().variant() : args.variant;
  if (!variant.empty()) options.variant = CfrVariantNamed(variant);
  SolveProgress progress(args.target);
  CatchStopSignals();
  return SolveGame(game, options, [&](const Solution& so_far) {
    progress.Show(so_far);
    return !StopSignalReceived() && so_far.iterations < args.iterations.value_or(INT64_MAX);
  });
}

absl::Status Solve(const Globals& globals, const SolveArgs& args) {
  AGON_RETURN_IF_ERROR(CheckTablePath(args.out));
  if (args.iterations.value_or(1) < 1)
    return absl::InvalidArgumentError("--iterations must be at least 1");
  if (absl::StrContains(absl::StrJoin(args.overrides, " "), "iterations")) {
    return absl::InvalidArgumentError(
        "a config's iterations are for train; solve takes --iterations");
  }
  AGON_ASSIGN_OR_RETURN(const GameSource game,
                        FindGame(globals, args.game, Prefer::kGame, args.overrides));
  const absl::Time start = SteadyNow();
  AGON_ASSIGN_OR_RETURN(const auto listed, RequireListed(game.Enumerate()));
  AGON_ASSIGN_OR_RETURN(const Solution solution, SolveWithProgress(*listed, game.config, args));
  const double seconds = absl::ToDoubleSeconds(SteadyNow() - start);
  const std::string name = NameForTable(game, *listed);
  if (args.out) AGON_RETURN_IF_ERROR(WritePolicyFile(*args.out, *listed, name, solution.policy));

  const double nashconv = solution.values.NashConv();
  if (args.json) {
    PrintJson({{"game", name},
               {"nashconv", nashconv},
               {"converged", nashconv <= args.target},
               {"values", solution.values.values},
               {"best_response_values", solution.values.best_response_values},
               {"iterations", solution.iterations},
               {"seconds", seconds}});
  } else {
    PrintValues(solution.values.values, solution.values.best_response_values);
    std::cout << absl::StrFormat("NashConv %.3g (exact), after %d iterations in %.3g s\n", nashconv,
                                 solution.iterations, seconds);
  }
  if (StopSignalReceived()) return absl::CancelledError("interrupted");
  if (nashconv > args.target && !args.iterations) {
    std::cerr << "NashConv has stopped falling, above the target. CFR is sure to converge only for "
                 "two players with a constant sum, and only as far as rounding allows.\n";
  }
  return absl::OkStatus();
}

absl::Status WriteTable(const Globals& globals, const PolicyArgs& args) {
  AGON_RETURN_IF_ERROR(CheckTablePath(args.out));
  AGON_ASSIGN_OR_RETURN(const GameSource game,
                        GameOfPolicy(globals, args.model, args.game, args.overrides));
  AGON_ASSIGN_OR_RETURN(const auto listed, RequireListed(game.Enumerate()));
  AGON_ASSIGN_OR_RETURN(const PolicyTable table, TableOf(globals, args.model, game, *listed));
  const std::string name = NameForTable(game, *listed);
  if (args.out) return WritePolicyFile(*args.out, *listed, name, table);
  const auto print = [](std::string_view chunk) {
    std::cout << chunk;
    return absl::OkStatus();
  };
  return WritePolicy(print, *listed, name, table);
}

}  // namespace

void AddTableCommands(Cli& cli) {
  std::vector<std::string> variants(kCfrVariants.size());
  std::ranges::transform(kCfrVariants, variants.begin(), &CfrVariant::name);
  auto [solve, args] = cli.Add("solve", "Find an equilibrium of a game that can be listed", Solve);
  solve.Text("GAME", args.game, kGameHelp);
  solve.Number("--target", args.target, 0.0, 1e300, "The NashConv at which to stop");
  solve.Number("--iterations", args.iterations, "Stop after this many, at the latest");
  solve.Choice("--variant", args.variant, variants,
               "The kind of CFR, in place of the config's or the first");
  solve.Text("--out", args.out,
             "Write the policy as a table to this .json file, which is replaced");
  solve.Repeated("--set", args.overrides, kSetHelp);
  solve.Flag("--json", args.json, kJsonHelp);

  auto [policy, policy_args] = cli.Add("policy", "Write a model's policy as a table", WriteTable);
  policy.Text("MODEL", policy_args.model, "uniform, or a model. " + ModelHelp());
  policy.Text("--game", policy_args.game, absl::StrCat(kGameHelp, ", if the model names none"));
  policy.Text("--out", policy_args.out,
              "The .json file to write or replace, in place of standard output");
  policy.Repeated("--set", policy_args.overrides, kSetHelp);
}

}  // namespace agon
