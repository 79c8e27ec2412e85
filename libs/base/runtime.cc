#include "base/runtime.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "absl/time/clock.h"

namespace agon {
namespace {

std::atomic<Runtime*> replacement{nullptr};

class RealSignal final : public Signal {
 public:
  void Raise() override {
    const std::scoped_lock lock(mutex_);
    raised_ = true;
    changed_.notify_one();
  }

  void Wait(absl::Duration timeout, const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(timeout), [this] { return raised_; });
    raised_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool raised_ = false;
};

}  // namespace

Runtime& Runtime::Current() {
  static auto* const kReal = new Runtime;
  Runtime* const replaced = replacement;
  return replaced != nullptr ? *replaced : *kReal;
}

void Runtime::Replace(Runtime* runtime) { replacement = runtime; }

absl::Time Runtime::SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

absl::Time Runtime::WallNow() { return absl::Now(); }

double Runtime::CpuSeconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return absl::ToDoubleSeconds(absl::DurationFromTimespec(time));
}

uint64_t Runtime::Entropy() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

std::function<void()> Runtime::StartThread(std::function<void()> body) {
  return [thread = std::make_shared<std::thread>(std::move(body))] { thread->join(); };
}

std::unique_ptr<Signal> Runtime::NewSignal() { return std::make_unique<RealSignal>(); }

int Runtime::SyncFile(int fd, bool whole) {
  return (whole ? fsync(fd) : fdatasync(fd)) == 0 ? 0 : errno;
}

Thread::Thread(std::function<void(const std::stop_token&)> body)
    : join_(Runtime::Current().StartThread(
          [body = std::move(body), stop = stop_.get_token()] { body(stop); })) {}

Thread::~Thread() {
  RequestStop();
  join_();
}

}  // namespace agon
