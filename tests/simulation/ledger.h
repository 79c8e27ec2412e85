#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "agon/v1/replay_store.pb.h"
#include "base/status.h"

namespace agon::simulation {

// All that the store has acknowledged of one run, which it must never take back or give twice.
class Ledger {
 public:
  void NoteRun(const v1::RunRecord& run);
  absl::Status NoteStage(const v1::CommitStageRequest& commit);
  absl::Status NoteResult(const v1::TaskId& task, v1::CommitResultResponse::Verdict verdict);

  // `run` is what a store that has just started gives.
  absl::Status CheckNothingIsLost(const absl::StatusOr<v1::GetRunResponse>& run) const;

  int64_t early_results() const { return early_results_; }

 private:
  // Trial, stage, index and digest.
  using Task = std::tuple<int, int64_t, int, std::string>;

  int64_t run_revision_ = 0;
  // By trial.
  std::map<int, v1::TrialRecord> trials_;
  std::set<Task> stored_;
  std::set<Task> accepted_;
  int64_t early_results_ = 0;
};

}  // namespace agon::simulation
