#include "base/watchdog.h"

#include <atomic>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "base/stop.h"

namespace agon {
namespace {

constexpr int kTicksPerSecond = 4;

struct WatchedThread {
  // Only the thread itself writes these.
  std::atomic<const char*> callee = nullptr;
  std::atomic<uint64_t> calls = 0;

  // Only the watchdog uses these.
  uint64_t calls_at_last_tick = 0;
  int ticks_in_call = 0;

  Mutex mutex;
  HangAction action ABSL_GUARDED_BY(mutex);
};

class WatchedThreads {
 public:
  static WatchedThreads& All() {
    static auto* const kAll = new WatchedThreads;
    return *kAll;
  }

  std::shared_ptr<WatchedThread> Add() {
    auto thread = std::make_shared<WatchedThread>();
    const MutexLock lock(mutex_);
    std::erase_if(threads_, [](const auto& other) { return other.expired(); });
    threads_.push_back(thread);
    return thread;
  }

  std::vector<std::weak_ptr<WatchedThread>> List() {
    const MutexLock lock(mutex_);
    return threads_;
  }

 private:
  Mutex mutex_;
  std::vector<std::weak_ptr<WatchedThread>> threads_ ABSL_GUARDED_BY(mutex_);
};

WatchedThread& ThisThread() {
  thread_local const std::shared_ptr<WatchedThread> kThread = WatchedThreads::All().Add();
  return *kThread;
}

void SetAction(HangAction action) {
  WatchedThread& thread = ThisThread();
  const MutexLock lock(thread.mutex);
  thread.action = std::move(action);
}

// Counts one tick. If that makes the thread's call too long, it acts and gives the cause.
absl::Status Tick(WatchedThread& thread, int seconds) {
  const char* callee = thread.callee;
  const uint64_t calls = thread.calls;
  const bool same_call = std::exchange(thread.calls_at_last_tick, calls) == calls;
  thread.ticks_in_call = callee != nullptr && same_call ? thread.ticks_in_call + 1 : 0;
  if (thread.ticks_in_call < seconds * kTicksPerSecond) return absl::OkStatus();

  absl::Status cause = absl::InternalError(
      absl::StrCat(callee, " has hung: a call to it has not returned after ", seconds, " s"));
  const MutexLock lock(thread.mutex);
  if (thread.action) thread.action(cause);
  return cause;
}

}  // namespace

WatchedCall::WatchedCall(const char* callee) {
  WatchedThread& thread = ThisThread();
  thread.calls.store(thread.calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  thread.callee.store(callee, std::memory_order_release);
}

WatchedCall::~WatchedCall() { ThisThread().callee.store(nullptr, std::memory_order_relaxed); }

OnHang::OnHang(HangAction action) { SetAction(std::move(action)); }

OnHang::~OnHang() { SetAction(nullptr); }

std::jthread StartWatchdog(int seconds, HangAction last_action) {
  return std::jthread([seconds, last_action = std::move(last_action)](const std::stop_token& stop) {
    absl::Status cause;
    while (cause.ok() && SleepFor(absl::Seconds(1) / kTicksPerSecond, stop)) {
      for (const auto& listed : WatchedThreads::All().List()) {
        if (const auto thread = listed.lock()) cause.Update(Tick(*thread, seconds));
      }
    }
    if (!cause.ok()) last_action(cause);
  });
}

}  // namespace agon
