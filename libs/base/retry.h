#pragma once

#include <functional>
#include <stop_token>

#include "base/status.h"

namespace agon {

// Whether the same call may succeed later: a peer is away, or its disk is full.
bool IsTransient(const absl::Status& status);

// Calls `attempt` until its result is neither a transient error nor a peer's refusal of this
// process, which is no fault of the work either. Cancelled once a stop is requested.
absl::Status RetryTransient(const std::stop_token& stop,
                            const std::function<absl::Status()>& attempt);

}  // namespace agon
