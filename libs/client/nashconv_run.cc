#include "client/nashconv_run.h"

#include "absl/cleanup/cleanup.h"
#include "base/host.h"
#include "base/random.h"
#include "client/policy_tables.h"
#include "client/submission.h"
#include "methods/nashconv/estimates.h"
#include "methods/nashconv/exact.h"
#include "methods/nashconv/measurement.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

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

absl::StatusOr<Json> MeasureLocally(v1::SubmitRunRequest request, const std::string& model,
                                    const DaemonOptions& daemons, RunWatcher& watcher) {
  std::string folder = std::filesystem::temp_directory_path() / "agon-nashconv-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return FileError(errno, folder);
  const absl::Cleanup remove = [&] { RemoveAll(folder).IgnoreError(); };
  const RunPlace place{.run_id = "nashconv", .data_dir = folder};
  AGON_RETURN_IF_ERROR(Submit(place, std::move(request), model));
  AGON_ASSIGN_OR_RETURN(const RunLock lock, RunLock::Acquire(place.directory()));
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, RunDaemons(place, lock, daemons, watcher));
  return ReadResult(ConnectUnlocked(place)->store(), place.run_id, status);
}

absl::StatusOr<Json> MeasureOnCluster(const ClientOptions& options, v1::SubmitRunRequest request,
                                      const std::string& model, RunWatcher& watcher) {
  AGON_ASSIGN_OR_RETURN(const RunPlace place, PlaceOf(options, "nashconv-" + UniqueId()));
  AGON_RETURN_IF_ERROR(Submit(place, std::move(request), model));
  const std::unique_ptr<Connection> cluster = ConnectUnlocked(place);
  const absl::Cleanup remove = [&] {
    cluster->Cancel(place.run_id).IgnoreError();
    cluster->store().DeleteRun(place.run_id).IgnoreError();
  };
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, FollowRun(*cluster, place.run_id, watcher,
                                                              [] { return absl::OkStatus(); }));
  return ReadResult(cluster->store(), place.run_id, status);
}

// ResourceExhausted if it cannot be exact.
absl::StatusOr<Json> MeasureHere(const ClientOptions& options, const GameSource& game,
                                 const std::string& policy) {
  AGON_ASSIGN_OR_RETURN(const auto listed,
                        IsTableFile(policy) ? RequireListed(game.Enumerate()) : game.Enumerate());
  AGON_ASSIGN_OR_RETURN(const ExactValues exact, ValuesOf(options, policy, game, *listed));
  v1::NashConvMeasurement measurement;
  *measurement.mutable_exact() = nashconv::ResultOf(*listed, exact);
  Json measured = {{"run_seed", game.config.seed()}};
  measured.update(nashconv::ToJson(measurement));
  return measured;
}

}  // namespace

absl::StatusOr<Json> MeasureNashConv(const ClientOptions& options, const std::string& game_name,
                                     std::vector<std::string> overrides, const std::string& policy,
                                     const DaemonOptions& daemons, RunWatcher& watcher) {
  const bool is_model = policy != kUniformPolicy && !IsTableFile(policy);
  ModelSource model;
  if (is_model) {
    AGON_ASSIGN_OR_RETURN(model, ReadModel(options, policy));
  }
  if (model.seed) overrides.insert(overrides.begin(), absl::StrCat("seed=", *model.seed));
  AGON_ASSIGN_OR_RETURN(const GameSource game,
                        FindGame(options, game_name, Prefer::kPreset, overrides));
  const std::string& mode = game.config.nashconv().mode();
  if (mode != "sampled") {
    absl::StatusOr<Json> measured = MeasureHere(options, game, policy);
    if (!absl::IsResourceExhausted(measured.status())) return measured;
    if (mode == "exact") return nashconv::CannotBeExact(measured.status().message());
  } else if (IsTableFile(policy)) {
    return absl::InvalidArgumentError("a table's NashConv is exact, and cannot be sampled");
  }

  v1::SubmitRunRequest request;
  request.set_measure_only(true);
  v1::Config& config = *request.mutable_config() = game.config;
  config.mutable_nashconv()->set_mode("sampled");
  config.set_num_runs(1);
  // The measurement must not wait for a learner to settle these.
  config.set_device("cpu");
  config.set_learner_threads(1);
  if (is_model)
    AGON_RETURN_IF_ERROR(Annotate(game.method->CheckModel(config, model.bytes), policy));
  watcher.CatchInterruptions();
  return options.coordinator.empty() ? MeasureLocally(request, model.bytes, daemons, watcher)
                                     : MeasureOnCluster(options, request, model.bytes, watcher);
}

}  // namespace agon
