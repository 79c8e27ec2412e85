#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "client/connection.h"
#include "client/following.h"
#include "client/run_lock.h"

namespace agon {

// How a local run's daemons are started.
struct DaemonOptions {
  // 0 for the default.
  int workers = 0;
  // In place of those in the environment.
  std::vector<std::string> plugin_folders;
};

// Starts a local run's daemons, and follows it as FollowRun does.
absl::StatusOr<v1::RunStatus> RunDaemons(const RunPlace& place, const RunLock& lock,
                                         const DaemonOptions& options, RunWatcher& watcher);

// Starts `agon resume` in a session of its own, and returns its process once its daemons are up. It
// hands over the lock, so that no other launcher gets in between.
absl::StatusOr<pid_t> Detach(const RunPlace& place, const RunLock& lock, int workers);

}  // namespace agon
