#include "schedule/run_status.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace agon {
namespace {

void ExplainReproducibility(const v1::GetRunResponse& snapshot, v1::RunStatus& status) {
  if (snapshot.run().config().device().starts_with("cuda")) {
    status.add_not_reproducible("it trains on a GPU, whose sums have no fixed order");
  }
  std::map<std::string, std::set<std::string>> platforms;
  for (const v1::StoredTrial& trial : snapshot.trials()) {
    const v1::TrialRecord& record = trial.record();
    platforms["workers"].insert(record.worker_platforms().begin(), record.worker_platforms().end());
    platforms["learners"].insert(record.learner_platforms().begin(),
                                 record.learner_platforms().end());
  }
  if (std::ranges::any_of(platforms["workers"],
                          [](const std::string& seen) { return seen.ends_with(kGpuPlatform); })) {
    status.add_not_reproducible("it has had a worker on a GPU");
  }
  for (const auto& [role, seen] : platforms) {
    if (seen.size() < 2) continue;
    status.add_not_reproducible(absl::StrCat("its ", role, " differ: ", absl::StrJoin(seen, "; ")));
  }
}

}  // namespace

std::string StateName(v1::RunState state) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::RunState_Name(state), "RUN_STATE_"));
}

const v1::StoredTrial& TrialAt(const v1::GetRunResponse& snapshot, int index) {
  const auto found = std::ranges::lower_bound(
      snapshot.trials(), index, {}, [](const v1::StoredTrial& t) { return t.record().index(); });
  return found != snapshot.trials().end() && found->record().index() == index
             ? *found
             : v1::StoredTrial::default_instance();
}

bool HasFailed(const v1::RunRecord& run, const v1::TrialRecord& trial) {
  return !trial.failure().empty() && trial.failure_resumes() == run.resumes();
}

absl::StatusOr<v1::RunStatus> DescribeRun(const std::string& run_id,
                                          const v1::GetRunResponse& snapshot,
                                          const Methods& methods) {
  const v1::RunRecord& run = snapshot.run();
  AGON_ASSIGN_OR_RETURN(const Method* method, methods.For(run.config()));
  v1::RunStatus status;
  status.set_run_id(run_id);
  status.set_method(MethodName(run.config()));
  status.set_unit(method->unit());
  const bool blocked = run.state() == v1::RUN_STATE_RUNNING && !snapshot.blocked().empty();
  status.set_state(StateName(blocked ? v1::RUN_STATE_PAUSED : run.state()));
  status.set_reason(blocked ? snapshot.blocked() + "; the run continues when there is room"
                            : run.reason());
  *status.mutable_warnings() = snapshot.warnings();

  for (int index = 0; index < run.config().num_runs(); ++index) {
    const Trial trial{run, index};
    const v1::TrialRecord& record = TrialAt(snapshot, index).record();
    AGON_ASSIGN_OR_RETURN(const Standing standing, method->plan().Describe(trial, record.state()));
    v1::TrialStatus& entry = *status.add_trials();
    entry.set_seed(trial.seed());
    entry.set_stage(record.stage());
    entry.set_done(standing.done);
    entry.set_total(standing.total);
    entry.set_games(record.games());
    entry.set_seconds(record.seconds());
    entry.set_games_per_second(record.recent_games_per_second());
    entry.set_summary(standing.summary);
    if (HasFailed(run, record)) entry.set_failure(record.failure());
    status.set_done(status.done() + standing.done);
    status.set_total(status.total() + standing.total);
    for (const std::string& warning : standing.warnings) {
      status.add_warnings(absl::StrCat("seed ", trial.seed(), ": ", warning));
    }
  }
  ExplainReproducibility(snapshot, status);
  return status;
}

}  // namespace agon
