#pragma once

#include <functional>
#include <string>

#include "client/connection.h"

namespace agon {

// Reports a run's progress on standard error: a bar on a terminal, plain lines elsewhere. Returns
// its status once it has finished, failed or been cancelled. `tick` is called several times a
// second, and ends the wait if it fails. Cancelled after a stop signal.
absl::StatusOr<v1::RunStatus> FollowRun(Connection& connection, const std::string& run_id,
                                        const std::function<absl::Status()>& tick);

}  // namespace agon
