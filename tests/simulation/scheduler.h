#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <semaphore>
#include <string>

#include "agon/rng.h"
#include "base/runtime.h"

namespace agon::simulation {

// A machine, as far as its process can tell.
struct Host {
  std::string name;
  // Added to the simulation's time by its two clocks.
  absl::Duration steady_offset;
  absl::Duration wall_offset;
};

// Simulated time. The daemons' threads are real, but only one runs at a time, until it waits, and
// then whatever is due first goes next. So the same seed gives the same course, and waiting costs
// nothing. It is the process's runtime while it lives, and the thread that makes it is one of its
// own.
class Scheduler : public Runtime {
 public:
  explicit Scheduler(uint64_t seed);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  // Every other thread must have ended.
  ~Scheduler() override;

  Rng& rng() { return rng_; }
  bool Happens(double probability) { return rng_.Uniform() < probability; }
  // Evenly on a log scale.
  absl::Duration Between(absl::Duration least, absl::Duration most);

  absl::Duration now() const { return now_; }
  // `action` must not wait.
  void After(absl::Duration delay, std::function<void()> action);
  // Calls `action` with that host's clocks. The threads that it starts keep them.
  void On(const Host& host, const std::function<void()>& action);

  absl::Time SteadyNow() override;
  absl::Time WallNow() override;
  double CpuSeconds(clockid_t /*clock*/) override { return 0; }
  uint64_t Entropy() override { return rng_.Next(); }
  std::function<void()> StartThread(std::function<void()> body) override;
  std::unique_ptr<Signal> NewSignal() override;

 private:
  class SimulatedSignal;

  struct Strand {
    const Host* host = nullptr;
    std::binary_semaphore turn{0};
  };

  // An action, or else a thread's turn.
  struct Event {
    std::function<void()> action;
    Strand* strand = nullptr;
  };

  // When it is due, and then the order in which it was added.
  using Due = std::pair<absl::Duration, int64_t>;

  Due Add(absl::Duration delay, Event event);
  // Runs the actions that are due before the next thread's turn, and gives that thread.
  Strand& NextStrand();
  // The running thread waits for a turn that has been added.
  void Yield();

  Rng rng_;
  absl::Duration now_;
  int64_t added_ = 0;
  std::map<Due, Event> events_;
  const Host outside_{"the simulator"};
  Strand first_{&outside_};
  Strand* running_ = &first_;
};

}  // namespace agon::simulation
