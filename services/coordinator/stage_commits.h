#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "agon/v1/replay_store.pb.h"
#include "schedule/plan.h"

namespace agon {

// A stage of more tasks than this is large. Its tasks are listed in the store only while the
// coordinator has room for them, so that memory does not grow with trials times tasks.
inline constexpr int kLargeStage = 128;

// Builds what the coordinator writes to the store, for one run at one revision. Pure.
class StageCommits {
 public:
  StageCommits(std::string run_id, const v1::RunRecord& run, const Plan& plan)
      : run_id_(std::move(run_id)), run_(run), plan_(plan) {}

  // The plan's tasks, with their ids, the run's rules and, for a learner, its device and threads.
  std::vector<v1::Task> Identify(const v1::TrialRecord& trial,
                                 std::vector<v1::TaskSpec> specs) const;

  // The same for the next stage's early tasks, less those that have no kind.
  std::vector<v1::Task> IdentifyEarly(v1::TrialRecord trial, std::vector<v1::TaskSpec> specs) const;

  // Makes `tasks` the trial's early ones. Nothing if they are already.
  std::optional<v1::CommitStageRequest> OpenEarly(v1::TrialRecord trial,
                                                  std::span<const v1::Task> tasks) const;

  // Makes `tasks` those of the trial's open stage, and drops its early ones.
  v1::CommitStageRequest Reopen(v1::TrialRecord trial, std::span<const v1::Task> tasks) const;

  // Closes the stage of `tasks`, which took `seconds` until `now`, and opens the next. A large one
  // is left for Reopen, unless it has begun early.
  absl::StatusOr<v1::CommitStageRequest> Close(v1::TrialRecord trial,
                                               std::span<const v1::Task> tasks,
                                               const v1::GetResultsResponse& results,
                                               double seconds, absl::Time now) const;

  v1::CommitStageRequest Fail(v1::TrialRecord trial, std::string_view reason) const;

  // Marks the run finished, with its result.json. `closing` holds the closing stage's results.
  absl::StatusOr<v1::UpdateRunRequest> Finish(std::span<const v1::TrialRecord> trials,
                                              const v1::GetResultsResponse& closing) const;

 private:
  v1::CommitStageRequest Commit(v1::TrialRecord trial) const;

  const std::string run_id_;
  const v1::RunRecord& run_;
  const Plan& plan_;
};

std::vector<std::string> StatesOf(std::span<const v1::TrialRecord> trials);

}  // namespace agon
