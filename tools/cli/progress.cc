#include "tools/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/retry.h"
#include "base/stop.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

// Daemons that are starting or restarting need not be mentioned.
constexpr absl::Duration kPatience = absl::Seconds(5);
constexpr int kBarWidth = 24;

class ProgressDisplay {
 public:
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
      if (notes_.contains(note)) continue;
      bar_.Erase();
      std::cerr << note << '\n';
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
    if (!bar_.Show(share, line) && advanced) std::cerr << line << '\n';
  }

  int64_t done_ = -1;
  std::vector<std::pair<absl::Time, int64_t>> milestones_;
  std::set<std::string> notes_;
  absl::Time last_content_ = SteadyNow();
  ProgressBar bar_;
};

}  // namespace

bool ProgressBar::Show(double share, std::string_view text) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return false;
  const int filled = share > 0 ? static_cast<int>(kBarWidth * std::min(share, 1.0)) : 0;
  const std::string line =
      absl::StrCat("[", std::string(filled, '#'), std::string(kBarWidth - filled, '.'), "] ", text);
  // The cursor goes back to the start, so that any other message overwrites the bar.
  std::cerr << line.substr(0, window.ws_col > 0 ? window.ws_col - 1 : 79) << "\x1b[K\r";
  shown_ = true;
  return true;
}

void ProgressBar::Erase() {
  if (std::exchange(shown_, false)) std::cerr << "\r\x1b[K";
}

absl::StatusOr<v1::RunStatus> FollowRun(Connection& connection, const std::string& run_id,
                                        const std::function<absl::Status()>& tick) {
  ProgressDisplay display;
  for (; !StopSignalReceived(); absl::SleepFor(absl::Milliseconds(100))) {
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

}  // namespace agon
