// nashconv. A measurement is a run that does not train, so that workers share the work.

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "base/random.h"
#include "base/stop.h"
#include "client/model_source.h"
#include "client/submission.h"
#include "methods/methods.h"
#include "schedule/run_status.h"
#include "tools/cli/cli.h"
#include "tools/cli/launch.h"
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

absl::StatusOr<Json> ReadResult(Store& store, const std::string& run_id,
                                const v1::RunStatus& status) {
  if (status.state() != "finished") {
    return absl::AbortedError(absl::StrCat("the measurement has ", status.state(),
                                           status.reason().empty() ? "" : ": ", status.reason()));
  }
  AGON_ASSIGN_OR_RETURN(const std::string result, store.ReadView(run_id, kResultView));
  Json measured = Json::parse(result).at("nash_runs").at(0);
  measured.erase("run_idx");
  return measured;
}

absl::StatusOr<Json> MeasureLocally(v1::SubmitRunRequest request, const std::string& model) {
  std::string folder = std::filesystem::temp_directory_path() / "agon-nashconv-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return FileError(errno, folder);
  const absl::Cleanup remove = [&] { RemoveAll(folder).IgnoreError(); };
  const RunPlace place{.run_id = "nashconv", .data_dir = folder};
  AGON_RETURN_IF_ERROR(Submit(place, std::move(request), model));
  AGON_ASSIGN_OR_RETURN(const RunLock lock, RunLock::Acquire(place.directory()));
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, RunDaemons(place, lock, /*workers=*/1));
  return ReadResult(ConnectUnlocked(place)->store(), place.run_id, status);
}

absl::StatusOr<Json> MeasureOnCluster(const Globals& globals, v1::SubmitRunRequest request,
                                      const std::string& model) {
  AGON_ASSIGN_OR_RETURN(const RunPlace place, PlaceOf(globals, "nashconv-" + UniqueId()));
  AGON_RETURN_IF_ERROR(Submit(place, std::move(request), model));
  const std::unique_ptr<Connection> cluster = ConnectUnlocked(place);
  const absl::Cleanup remove = [&] {
    cluster->Cancel(place.run_id).IgnoreError();
    cluster->store().DeleteRun(place.run_id).IgnoreError();
  };
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status,
                        FollowRun(*cluster, place.run_id, [] { return absl::OkStatus(); }));
  return ReadResult(cluster->store(), place.run_id, status);
}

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
  ModelSource model;
  if (*args.policy != "uniform") {
    AGON_ASSIGN_OR_RETURN(model, ReadModel(globals, *args.policy));
  }
  std::vector<std::string> overrides = args.overrides;
  if (model.seed) overrides.insert(overrides.begin(), absl::StrCat("seed=", *model.seed));
  if (!args.mode.empty()) overrides.push_back("nashconv.mode=" + args.mode);
  v1::SubmitRunRequest request;
  request.set_measure_only(true);
  v1::Config& config = *request.mutable_config();
  AGON_ASSIGN_OR_RETURN(config, LoadConfig(args.config, overrides));
  config.set_num_runs(1);
  // The measurement must not wait for a learner to settle these.
  config.set_device("cpu");
  config.set_learner_threads(1);
  if (*args.policy != "uniform") {
    AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
    AGON_RETURN_IF_ERROR(Annotate(method->CheckModel(config, model.bytes), *args.policy));
  }
  CatchStopSignals();
  AGON_ASSIGN_OR_RETURN(const Json measured, globals.coordinator.empty()
                                                 ? MeasureLocally(request, model.bytes)
                                                 : MeasureOnCluster(globals, request, model.bytes));
  args.json ? PrintJson(measured) : PrintMeasurement(measured);
  return absl::OkStatus();
}

}  // namespace

void AddNashConvCommand(Cli& cli) {
  auto [command, args] = cli.Add("nashconv", "Measure what agents gain by deviating", NashConv);
  command.Text("CONFIG", args.config, kConfigHelp);
  command.Text("--policy", args.policy, std::string("uniform, or a model. ") + kModelHelp);
  command.Choice("--mode", args.mode, {"auto", "exact", "sampled"}, "Replaces nashconv.mode");
  command.Repeated("--set", args.overrides, kSetHelp);
  command.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon
