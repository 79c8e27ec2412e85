#include "base/retry.h"

#include <algorithm>

#include "base/stop.h"
#include "spdlog/spdlog.h"

namespace agon {

bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

absl::Status RetryTransient(const std::stop_token& stop,
                            const std::function<absl::Status()>& attempt) {
  constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
  for (absl::Duration pause = kFirstPause; !stop.stop_requested();
       pause = std::min(2 * pause, absl::Seconds(1))) {
    absl::Status status = attempt();
    if (!IsTransient(status) && !absl::IsUnauthenticated(status)) return status;
    if (pause == kFirstPause && !stop.stop_requested()) {
      spdlog::warn("will keep trying: {}", status.message());
    }
    SleepFor(pause, stop);
  }
  return absl::CancelledError("stopped");
}

}  // namespace agon
