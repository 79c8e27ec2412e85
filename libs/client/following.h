#pragma once

#include <functional>
#include <string>

#include "absl/time/time.h"
#include "client/connection.h"

namespace agon {

// Whoever waits for a run: a terminal, or a Python program.
class RunWatcher {
 public:
  virtual ~RunWatcher() = default;

  // Called before anything is begun that an interruption must not leave behind.
  virtual void CatchInterruptions() {}
  // Once it is true, it stays so.
  virtual bool Interrupted() = 0;

  // `share` runs from 0 to 1. `advanced` is false if only the rates in `line` have changed.
  virtual void ShowProgress(double share, const std::string& line, bool advanced) = 0;
  // Something new, such as a score or a warning.
  virtual void ShowNote(const std::string& note) = 0;
  virtual void EndProgress() = 0;
};

// Returns a run's status once it has finished, failed or been cancelled. `tick` is called several
// times a second, and ends the wait if it fails. Cancelled if the watcher is interrupted.
absl::StatusOr<v1::RunStatus> FollowRun(Connection& connection, const std::string& run_id,
                                        RunWatcher& watcher,
                                        const std::function<absl::Status()>& tick);

// "45s", "3m20s", "2h05m".
std::string DescribeDuration(absl::Duration duration);

// "12/60 generations, 6500 games, 140 games/s".
std::string DescribeProgress(const v1::RunStatus& status);

}  // namespace agon
