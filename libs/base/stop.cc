#include "base/stop.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "absl/time/clock.h"

namespace agon {
namespace {
std::atomic<bool> stop_signal_received{false};
}

bool SleepFor(absl::Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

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
