#pragma once

#include <functional>
#include <thread>

#include "absl/status/status.h"

// Finds a thread that has hung in code that is not Agon's. Such a thread cannot be stopped, so all
// that is left is to tell whoever waits for it, and to end the process.

namespace agon {

using HangAction = std::function<void(const absl::Status& cause)>;

// Marks this thread as being inside `callee`, until it is destroyed. `callee` must never be freed.
class WatchedCall {
 public:
  explicit WatchedCall(const char* callee);
  WatchedCall(const WatchedCall&) = delete;
  WatchedCall& operator=(const WatchedCall&) = delete;
  ~WatchedCall();
};

// While it lives, a hang of this thread calls `action`, on the watchdog's thread. One at a time.
class OnHang {
 public:
  explicit OnHang(HangAction action);
  OnHang(const OnHang&) = delete;
  OnHang& operator=(const OnHang&) = delete;
  ~OnHang();
};

// Watches until it is destroyed, or a WatchedCall has lasted `seconds`. Then it calls that thread's
// OnHang action, if it has one, and `last_action`. Time in which the process is suspended does not
// count.
[[nodiscard]] std::jthread StartWatchdog(int seconds, HangAction last_action);

}  // namespace agon
