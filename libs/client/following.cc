#include "client/following.h"

#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/retry.h"
#include "base/stop.h"

namespace agon {
namespace {

// Daemons that are starting or restarting need not be mentioned.
constexpr absl::Duration kPatience = absl::Seconds(5);

class ProgressDisplay {
 public:
  explicit ProgressDisplay(RunWatcher& watcher) : watcher_(watcher) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { watcher_.EndProgress(); }

  void Show(const v1::RunStatus& status) {
    std::set<std::string> notes;
    for (const v1::TrialStatus& trial : status.trials()) {
      const std::string seed =
          status.trials_size() > 1 ? absl::StrCat("seed ", trial.seed(), ": ") : "";
      if (!trial.summary().empty()) notes.insert(seed + trial.summary());
      if (!trial.failure().empty()) notes.insert(absl::StrCat(seed, "failed: ", trial.failure()));
    }
    for (const std::string& warning : status.warnings()) notes.insert("warning: " + warning);
    if (status.state() == "paused") {
      notes.insert(absl::StrCat("paused", status.reason().empty() ? "" : ": ", status.reason()));
    }
    if (status.waiting_for().empty()) {
      last_content_ = SteadyNow();
    } else if (SteadyNow() - last_content_ > kPatience) {
      notes.insert("waiting for " + absl::StrJoin(status.waiting_for(), "; "));
    }
    if (status.total() > 0) {
      ShowProgress(status);
    } else {
      notes.insert(notes_.begin(), notes_.end());  // Nothing is known, so nothing has changed.
    }
    for (const std::string& note : notes) {
      if (!notes_.contains(note)) watcher_.ShowNote(note);
    }
    notes_ = std::move(notes);
  }

 private:
  void ShowProgress(const v1::RunStatus& status) {
    const bool advanced = std::exchange(done_, status.done()) != status.done();
    if (advanced) {
      // Later work is usually slower, so the estimate uses only the most recent.
      milestones_.emplace_back(SteadyNow(), done_);
      if (milestones_.size() > 10) milestones_.erase(milestones_.begin());
    }
    std::string line = DescribeProgress(status);
    if (milestones_.size() > 2 && done_ > milestones_[1].second && done_ < status.total()) {
      const absl::Duration each =
          (milestones_.back().first - milestones_[1].first) / (done_ - milestones_[1].second);
      absl::StrAppend(&line, ", about ", DescribeDuration(each * (status.total() - done_)),
                      " left");
    }
    const double share = static_cast<double>(done_) / static_cast<double>(status.total());
    watcher_.ShowProgress(share, line, advanced);
  }

  RunWatcher& watcher_;
  int64_t done_ = -1;
  std::vector<std::pair<absl::Time, int64_t>> milestones_;
  std::set<std::string> notes_;
  absl::Time last_content_ = SteadyNow();
};

}  // namespace

absl::StatusOr<v1::RunStatus> FollowRun(Connection& connection, const std::string& run_id,
                                        RunWatcher& watcher,
                                        const std::function<absl::Status()>& tick) {
  ProgressDisplay display(watcher);
  for (; !watcher.Interrupted(); absl::SleepFor(absl::Milliseconds(100))) {
    AGON_RETURN_IF_ERROR(tick());
    absl::StatusOr<v1::RunStatus> status = connection.Status(run_id);
    if (IsTransient(status.status())) {
      v1::RunStatus unknown;
      unknown.add_waiting_for(status.status().message());
      display.Show(unknown);
      continue;
    }
    if (!status.ok()) return status;
    display.Show(*status);
    if (status->state() != "running" && status->state() != "paused") return status;
  }
  return absl::CancelledError("interrupted");
}

std::string DescribeDuration(absl::Duration duration) {
  const int64_t seconds = absl::ToInt64Seconds(duration);
  if (seconds < 60) return absl::StrCat(seconds, "s");
  if (seconds < 3600) return absl::StrFormat("%dm%02ds", seconds / 60, seconds % 60);
  return absl::StrFormat("%dh%02dm", seconds / 3600, seconds / 60 % 60);
}

std::string DescribeProgress(const v1::RunStatus& status) {
  int64_t games = 0;
  double rate = 0;
  for (const v1::TrialStatus& trial : status.trials()) {
    games += trial.games();
    if (trial.done() < trial.total()) rate += trial.games_per_second();
  }
  std::string line = absl::StrFormat("%d/%d %s", status.done(), status.total(), status.unit());
  if (games > 0) absl::StrAppend(&line, ", ", games, " games");
  if (rate > 0 && status.state() == "running") absl::StrAppendFormat(&line, ", %.0f games/s", rate);
  return line;
}

}  // namespace agon
