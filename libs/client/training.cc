#include "client/training.h"

#include "absl/strings/ascii.h"
#include "client/submission.h"

namespace agon {
namespace {

absl::StatusOr<v1::RunStatus> FollowOthersDaemons(const ReadyRun& run, RunWatcher& watcher) {
  const RunPlace& place = run.place;
  const auto launcher_lives = [&] {
    return !place.local() || RunLock::Holder(place.directory()) == run.coordinator
               ? absl::OkStatus()
               : absl::AbortedError("its launcher has stopped");
  };
  absl::StatusOr<v1::RunStatus> status =
      FollowRun(*Dial(run.coordinator, place.credentials), place.run_id, watcher, launcher_lives);
  if (!absl::IsAborted(status.status())) return status;
  AGON_ASSIGN_OR_RETURN(const auto connection, Connect(place, Access::kRead));
  return connection->Status(place.run_id);
}

}  // namespace

absl::StatusOr<NewRun> PrepareRun(const ClientOptions& options, const ConfigBuilder& file,
                                  const std::vector<std::string>& overrides,
                                  const std::optional<std::string>& init_from) {
  NewRun run;
  v1::Config& config = *run.request.mutable_config();
  AGON_ASSIGN_OR_RETURN(config, ResolveConfig(file, overrides));
  AGON_ASSIGN_OR_RETURN(*run.request.mutable_file_config(), file.Written());
  AGON_ASSIGN_OR_RETURN(run.initial_model, ReadModelFor(options, config, init_from));
  if (!run.initial_model.empty()) {
    AGON_ASSIGN_OR_RETURN(config, ResolveConfig(file, overrides, run.initial_model));
  }
  AGON_RETURN_IF_ERROR(CheckFeasible(config, /*local=*/options.coordinator.empty()));
  return run;
}

std::string DefaultRunId(const Path& config) {
  std::string name = config.stem().string().substr(0, 50);
  for (char& c : name) c = absl::ascii_isalnum(c) || c == '-' ? c : '_';
  if (name.empty() || name[0] == '-') name.insert(0, "run");
  return name;
}

absl::StatusOr<RunPlace> SubmitNewRun(const ClientOptions& options, const NewRun& run,
                                      const std::optional<std::string>& run_id,
                                      const Path& config) {
  AGON_ASSIGN_OR_RETURN(RunPlace place, PlaceOf(options, run_id.value_or(DefaultRunId(config))));
  for (int attempt = 2;; ++attempt) {
    absl::Status status = Submit(place, run.request, run.initial_model);
    if (status.ok()) return place;
    if (run_id || !absl::IsAlreadyExists(status)) return status;
    place.run_id = absl::StrCat(DefaultRunId(config), "-", attempt);
  }
}

absl::StatusOr<ReadyRun> TakeUpNewRun(const RunPlace& place) {
  if (!place.local()) return ReadyRun{.place = place, .coordinator = place.coordinator};
  AGON_ASSIGN_OR_RETURN(RunLock lock, RunLock::Acquire(place.directory()));
  return ReadyRun{.place = place, .lock = std::move(lock)};
}

absl::StatusOr<ReadyRun> ResumeRun(const RunPlace& place, const v1::ResumeRunRequest& request,
                                   int workers) {
  AGON_ASSIGN_OR_RETURN(const std::string coordinator, CoordinatorOf(place));
  if (!coordinator.empty()) {
    if (workers > 0) {
      return absl::InvalidArgumentError("--workers cannot change while the run's daemons are up");
    }
    AGON_RETURN_IF_ERROR(ApplyResume(*Dial(coordinator, place.credentials), place, request,
                                     /*daemons_are_up=*/true));
    return ReadyRun{.place = place, .coordinator = coordinator};
  }
  AGON_ASSIGN_OR_RETURN(RunLock lock, RunLock::Acquire(place.directory()));
  const std::unique_ptr<Connection> connection = ConnectUnlocked(place);
  AGON_RETURN_IF_ERROR(ApplyResume(*connection, place, request, /*daemons_are_up=*/false));
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, connection->Status(place.run_id));
  if (status.state() == "finished") return ReadyRun{.place = place, .finished = status};
  return ReadyRun{.place = place, .lock = std::move(lock)};
}

absl::StatusOr<v1::RunStatus> TrainToEnd(const ReadyRun& run, const DaemonOptions& daemons,
                                         RunWatcher& watcher) {
  if (run.finished) return *run.finished;
  return run.lock ? RunDaemons(run.place, *run.lock, daemons, watcher)
                  : FollowOthersDaemons(run, watcher);
}

absl::Status RequireFinished(const v1::RunStatus& status) {
  const std::string run = "run " + status.run_id();
  if (status.state() == "finished") return absl::OkStatus();
  if (status.state() == "cancelled") return absl::CancelledError(run + " was cancelled");
  return absl::AbortedError(absl::StrCat(run, " has ", status.state(),
                                         status.reason().empty() ? "" : ": ", status.reason()));
}

}  // namespace agon
