#pragma once

#include <sys/types.h>

#include <functional>

#include "client/connection.h"
#include "client/run_lock.h"

namespace agon {

// Waits for a run to end, and calls `tick` a few times a second until that fails.
using RunFollower = std::function<absl::StatusOr<v1::RunStatus>(
    Connection& connection, const std::string& run_id, const std::function<absl::Status()>& tick)>;

// Starts a local run's daemons, and follows it to its end or to a stop signal. `workers` is 0 for
// the default.
absl::StatusOr<v1::RunStatus> RunDaemons(const RunPlace& place, const RunLock& lock, int workers,
                                         const RunFollower& follow);

// Starts `agon resume` in a session of its own, and returns its process once its daemons are up. It
// hands over the lock, so that no other launcher gets in between.
absl::StatusOr<pid_t> Detach(const RunPlace& place, const RunLock& lock, int workers);

}  // namespace agon
