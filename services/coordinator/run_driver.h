#pragma once

#include <map>
#include <string>
#include <vector>

#include "schedule/method.h"
#include "services/coordinator/dispatcher.h"
#include "services/coordinator/stage_commits.h"
#include "store/store.h"

namespace agon {

// Moves one run forward. Every step starts from what the store says, and every write is a
// compare-and-swap, so a crash or a second coordinator can repeat work but not fork the run.
class RunDriver {
 public:
  RunDriver(std::string run_id, Store& store, const Methods& methods, Dispatcher& dispatcher)
      : run_id_(std::move(run_id)), store_(store), methods_(methods), dispatcher_(dispatcher) {}

  // Commits whatever is due, and gives the dispatcher the tasks that remain.
  absl::Status Reconcile();

 private:
  // The state of one pass over the run's trials.
  struct Pass {
    const v1::GetRunResponse& snapshot;
    const Plan& plan;
    StageCommits commits;
    std::vector<LeaseTable::GivenUp> given_up;
    std::vector<v1::Task> open;
    size_t open_bytes = 0;
    bool wrote = false;
  };

  // Each of these returns whether it wrote to the store.
  absl::StatusOr<bool> Step();
  absl::StatusOr<bool> SettleLearner(v1::RunRecord run);

  // The trials in the order in which they get room for their tasks.
  std::vector<const v1::TrialRecord*> ByPriority(std::span<const v1::TrialRecord> trials) const;
  absl::Status StepTrial(const v1::TrialRecord& trial, Pass& pass);
  absl::Status LogNewWarnings(const v1::TrialRecord& before, const v1::TrialRecord& after,
                              const Pass& pass) const;
  absl::Status StepClosing(std::span<const v1::TrialRecord> trials, Pass& pass);
  // Whether the stage has all its results. If not, it adds the missing tasks to the pass.
  absl::StatusOr<bool> OfferMissingTasks(const v1::TrialRecord& trial,
                                         const std::vector<v1::Task>& tasks, Pass& pass);
  // The same for the next stage's tasks that may begin, behind those of the open one.
  absl::Status OfferEarlyTasks(const v1::TrialRecord& trial, const std::vector<v1::Task>& tasks,
                               Pass& pass);
  absl::StatusOr<v1::GetResultsResponse> ResultsOf(const v1::TrialRecord& trial,
                                                   bool only_first = false);
  // Whether the trial's open stage has a report behind the plan's tasks, or is due to get one.
  bool Reports(const v1::TrialRecord& trial, size_t plans_tasks);
  // Takes a report's task and result from the end of a stage's. Empty if there is no report.
  std::string TakeReport(std::vector<v1::Task>& tasks, v1::GetResultsResponse& results);
  absl::Status Commit(const v1::CommitStageRequest& request, Pass& pass);
  absl::Status FailRun(v1::RunRecord run, std::string_view reason);

  const std::string run_id_;
  Store& store_;
  const Methods& methods_;
  Dispatcher& dispatcher_;
  // By trial, for those whose open stage has been given room.
  std::map<int, absl::Time> stage_starts_;
  absl::Time next_report_ = absl::InfinitePast();
  // Set once a report's task has been given up, as when it crashes its agents.
  bool reports_fail_ = false;
};

}  // namespace agon
