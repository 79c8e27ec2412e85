#pragma once

#include <string>

#include "client/connection.h"
#include "client/run_lock.h"
#include "tools/cli/cli.h"

namespace agon {

struct LaunchOptions {
  int workers = 0;  // 0 if not given.
  bool detach = false;
};

absl::Status CheckLaunchOptions(const Globals& globals, const LaunchOptions& options);

// RunDaemons, here or detached, and then ReportEnd.
absl::Status Launch(const RunPlace& place, const RunLock& lock, const LaunchOptions& options);

// Follows a run that other processes are training.
absl::Status Attach(const RunPlace& place, const std::string& coordinator,
                    const LaunchOptions& options);

// Prints the result of a run that has finished. For any other, says why not and what to do.
absl::Status ReportEnd(const RunPlace& place, const v1::RunStatus& status);

}  // namespace agon
