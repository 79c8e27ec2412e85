#pragma once

// Starting and resuming runs, and waiting for their end.

#include <optional>
#include <string>
#include <vector>

#include "client/launcher.h"
#include "config/config_builder.h"

namespace agon {

// A run that has passed every check, and has not been submitted.
struct NewRun {
  v1::SubmitRunRequest request;
  std::string initial_model;
};

absl::StatusOr<NewRun> PrepareRun(const ClientOptions& options, const ConfigBuilder& file,
                                  const std::vector<std::string>& overrides,
                                  const std::optional<std::string>& init_from = std::nullopt);

// A run id from a config's name or path.
std::string DefaultRunId(const Path& config);

// Without a `run_id`, it takes the first that is free of DefaultRunId, NAME-2, NAME-3 and so on.
absl::StatusOr<RunPlace> SubmitNewRun(const ClientOptions& options, const NewRun& run,
                                      const std::optional<std::string>& run_id, const Path& config);

// A run that is ready to go on, and who is to train it.
struct ReadyRun {
  RunPlace place;
  // That of the daemons, if they are up already.
  std::string coordinator;
  // Otherwise, this process holds the run, and must start them.
  std::optional<RunLock> lock;
  // Set instead of those two if nothing is left to do.
  std::optional<v1::RunStatus> finished;
};

absl::StatusOr<ReadyRun> TakeUpNewRun(const RunPlace& place);

// `workers` is what DaemonOptions will have.
absl::StatusOr<ReadyRun> ResumeRun(const RunPlace& place, const v1::ResumeRunRequest& request,
                                   int workers);

// Returns as FollowRun does. Daemons that it has started stop with it, and the run can be resumed.
absl::StatusOr<v1::RunStatus> TrainToEnd(const ReadyRun& run, const DaemonOptions& daemons,
                                         RunWatcher& watcher);

// An error that says why, unless the run has finished.
absl::Status RequireFinished(const v1::RunStatus& status);

}  // namespace agon
