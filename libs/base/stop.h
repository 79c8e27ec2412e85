#pragma once

#include <stop_token>

#include "absl/time/time.h"

namespace agon {

// Returns false, early, if a stop is requested.
bool SleepFor(absl::Duration duration, const std::stop_token& stop);

// Time on a clock that never jumps. Only differences mean anything.
absl::Time SteadyNow();

// From now on SIGINT, SIGTERM and SIGHUP are noted instead of ending the process.
void CatchStopSignals();
bool StopSignalReceived();
void WaitForStopSignal();

}  // namespace agon
