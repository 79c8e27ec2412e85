#pragma once

#include <functional>
#include <string>

#include "client/connection.h"

namespace agon {

// A line on standard error that is drawn again and again, and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  // `share` runs from 0 to 1. Without a terminal, it draws nothing and returns false.
  bool Show(double share, std::string_view text);
  void Erase();

 private:
  bool shown_ = false;
};

// Reports a run's progress on standard error: a bar on a terminal, plain lines elsewhere. Returns
// its status once it has finished, failed or been cancelled. `tick` is called several times a
// second, and ends the wait if it fails. Cancelled after a stop signal.
absl::StatusOr<v1::RunStatus> FollowRun(Connection& connection, const std::string& run_id,
                                        const std::function<absl::Status()>& tick);

}  // namespace agon
