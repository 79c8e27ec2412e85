#include "tests/simulation/ledger.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "schedule/run_status.h"
#include "schedule/task_matching.h"

namespace agon::simulation {
namespace {

// Whether the task is one of the trial's open or early ones.
bool IsWanted(const v1::TrialRecord& trial, int64_t stage, int index, const std::string& digest) {
  const auto& tasks = stage == trial.stage() ? trial.open_tasks() : trial.early_tasks();
  const bool current = stage == trial.stage() || stage == trial.stage() + 1;
  return current && index < tasks.size() && tasks[index] == digest;
}

}  // namespace

void Ledger::NoteRun(const v1::RunRecord& run) { run_revision_ = run.revision(); }

absl::Status Ledger::NoteStage(const v1::CommitStageRequest& commit) {
  const v1::TrialRecord& next = commit.trial();
  v1::TrialRecord& last = trials_[next.index()];
  if (next.revision() <= last.revision()) {
    return absl::InternalError(
        absl::StrFormat("trial %d was committed at revision %d after revision %d", next.index(),
                        next.revision(), last.revision()));
  }
  last = next;
  // The commit has used or dropped the results of all other tasks.
  const auto is_over = [&](const Task& task) {
    const auto& [trial, stage, index, digest] = task;
    return trial == next.index() && !IsWanted(next, stage, index, digest);
  };
  std::erase_if(stored_, is_over);
  std::erase_if(accepted_, is_over);
  return absl::OkStatus();
}

absl::Status Ledger::NoteResult(const v1::TaskId& task, v1::CommitResultResponse::Verdict verdict) {
  if (verdict == v1::CommitResultResponse::VERDICT_STALE) return absl::OkStatus();
  const Task key(task.trial(), task.stage(), task.index(), task.digest());
  stored_.insert(key);
  if (verdict != v1::CommitResultResponse::VERDICT_ACCEPTED) return absl::OkStatus();
  if (task.stage() > trials_[task.trial()].stage()) ++early_results_;
  if (accepted_.insert(key).second) return absl::OkStatus();
  return absl::InternalError(DescribeTask(task) + " had two results accepted");
}

absl::Status Ledger::CheckNothingIsLost(const absl::StatusOr<v1::GetRunResponse>& run) const {
  if (run_revision_ == 0 && absl::IsNotFound(run.status())) return absl::OkStatus();
  AGON_RETURN_IF_ERROR(Annotate(run.status(), "the run does not open"));
  const auto lost = [](std::string_view what) {
    return absl::DataLossError(absl::StrCat(what, " was acknowledged, and is lost"));
  };
  if (run->run().revision() < run_revision_) return lost("an update of the run");
  for (const auto& [index, trial] : trials_) {
    if (TrialAt(*run, index).record().revision() >= trial.revision()) continue;
    return lost(absl::StrFormat("revision %d of trial %d", trial.revision(), index));
  }
  for (const auto& [trial, stage, index, digest] : stored_) {
    const v1::StoredTrial& stored = TrialAt(*run, trial);
    const auto& done = stage == stored.record().stage() ? stored.done() : stored.done_early();
    if (!IsWanted(stored.record(), stage, index, digest) || std::ranges::binary_search(done, index))
      continue;
    return lost(
        absl::StrFormat("the result of task %d in stage %d of trial %d", index, stage, trial));
  }
  return absl::OkStatus();
}

}  // namespace agon::simulation
