#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <stop_token>

#include "absl/time/time.h"

// What the daemons ask of the operating system that a simulation must control: clocks, threads,
// entropy, and when the disk is full or in sync. This is the real one.

namespace agon {

// Wakes one thread. Thread-safe.
class Signal {
 public:
  virtual ~Signal() = default;

  virtual void Raise() = 0;
  // Until it is raised, `timeout` has passed or a stop is requested. It is then lowered again.
  virtual void Wait(absl::Duration timeout, const std::stop_token& stop) = 0;
};

class Runtime {
 public:
  static Runtime& Current();
  // Null brings back the real one. No thread may be using the one before.
  static void Replace(Runtime* runtime);

  virtual ~Runtime() = default;

  virtual absl::Time SteadyNow();
  virtual absl::Time WallNow();
  // `clock` is CLOCK_THREAD_CPUTIME_ID or CLOCK_PROCESS_CPUTIME_ID.
  virtual double CpuSeconds(clockid_t clock);
  virtual uint64_t Entropy();

  // Gives a function that waits for the thread's end, and must be called once.
  virtual std::function<void()> StartThread(std::function<void()> body);
  virtual std::unique_ptr<Signal> NewSignal();

  // These give 0, or an error's number. The first is asked before a file is made longer.
  virtual int BeforeWrite() { return 0; }
  // Unless `whole`, the file's times need not be stored.
  virtual int SyncFile(int fd, bool whole);
};

// A std::jthread of the current runtime.
class Thread {
 public:
  explicit Thread(std::function<void(const std::stop_token&)> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  // Requests a stop, and waits for the end.
  ~Thread();

  void RequestStop() { stop_.request_stop(); }

 private:
  std::stop_source stop_;
  std::function<void()> join_;
};

}  // namespace agon
