#include "tests/simulation/network.h"

namespace agon::simulation {

void Network::Send(const Host& from, const Host& to, const std::function<void()>& deliver,
                   const std::function<void()>& reset) {
  constexpr double kNoticedLosses = 0.75;
  const auto short_delay = [&] {
    return scheduler_.Between(absl::Microseconds(100), absl::Milliseconds(20));
  };
  const auto long_delay = [&] {
    return scheduler_.Between(absl::Milliseconds(50), absl::Seconds(40));
  };
  if (cuts_.contains({&from, &to}) || scheduler_.Happens(faults_.loss)) {
    if (scheduler_.Happens(kNoticedLosses)) scheduler_.After(short_delay(), reset);
    return;
  }
  scheduler_.After(scheduler_.Happens(faults_.long_delay) ? long_delay() : short_delay(), deliver);
  if (scheduler_.Happens(faults_.repeat)) scheduler_.After(long_delay(), deliver);
}

}  // namespace agon::simulation
