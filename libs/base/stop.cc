#include "base/stop.h"

#include <atomic>
#include <csignal>

#include "absl/time/clock.h"
#include "base/runtime.h"

namespace agon {
namespace {
std::atomic<bool> stop_signal_received{false};
}

bool SleepFor(absl::Duration duration, const std::stop_token& stop) {
  Runtime::Current().NewSignal()->Wait(duration, stop);
  return !stop.stop_requested();
}

absl::Time SteadyNow() { return Runtime::Current().SteadyNow(); }

void CatchStopSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, SIGHUP stays ignored.
    if (std::signal(number, [](int) { stop_signal_received = true; }) == SIG_IGN &&
        number == SIGHUP) {
      std::signal(number, SIG_IGN);
    }
  }
}

bool StopSignalReceived() { return stop_signal_received; }

void WaitForStopSignal() {
  while (!StopSignalReceived()) absl::SleepFor(absl::Milliseconds(50));
}

}  // namespace agon
