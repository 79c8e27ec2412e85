#include "tests/simulation/scheduler.h"

#include <cmath>
#include <optional>
#include <thread>

#include "absl/log/absl_check.h"

namespace agon::simulation {

class Scheduler::SimulatedSignal final : public Signal {
 public:
  explicit SimulatedSignal(Scheduler& scheduler) : scheduler_(scheduler) {}

  void Raise() override {
    raised_ = true;
    Interrupt();
  }

  void Wait(absl::Duration timeout, const std::stop_token& stop) override {
    if (!raised_ && !stop.stop_requested()) {
      turn_ = scheduler_.Add(timeout, {.strand = scheduler_.running_});
      const std::stop_callback on_stop(stop, [this] { Interrupt(); });
      scheduler_.Yield();
      turn_.reset();
    }
    raised_ = false;
  }

 private:
  // Brings the waiting thread's turn forward.
  void Interrupt() {
    if (!turn_) return;
    auto turn = scheduler_.events_.extract(*turn_);
    turn_ = scheduler_.Add(absl::ZeroDuration(), std::move(turn.mapped()));
  }

  Scheduler& scheduler_;
  bool raised_ = false;
  std::optional<Due> turn_;
};

Scheduler::Scheduler(uint64_t seed) : rng_(seed) { Runtime::Replace(this); }

Scheduler::~Scheduler() { Runtime::Replace(nullptr); }

absl::Duration Scheduler::Between(absl::Duration least, absl::Duration most) {
  return least * std::pow(absl::FDivDuration(most, least), rng_.Uniform());
}

void Scheduler::After(absl::Duration delay, std::function<void()> action) {
  Add(delay, {.action = std::move(action)});
}

void Scheduler::On(const Host& host, const std::function<void()>& action) {
  Strand& strand = *running_;
  const Host* const before = std::exchange(strand.host, &host);
  action();
  strand.host = before;
}

absl::Time Scheduler::SteadyNow() {
  return absl::UnixEpoch() + now_ + running_->host->steady_offset;
}

absl::Time Scheduler::WallNow() {
  constexpr absl::Time kStart = absl::FromUnixSeconds(1'700'000'000);
  return kStart + now_ + running_->host->wall_offset;
}

std::function<void()> Scheduler::StartThread(std::function<void()> body) {
  struct Started {
    Strand strand;
    std::unique_ptr<Signal> ended;
    std::thread thread;
  };
  const auto started = std::make_shared<Started>();
  started->strand.host = running_->host;
  started->ended = NewSignal();
  started->thread = std::thread([this, own = started.get(), body = std::move(body)] {
    own->strand.turn.acquire();
    body();
    own->ended->Raise();
    running_ = &NextStrand();
    running_->turn.release();
  });
  Add(absl::ZeroDuration(), {.strand = &started->strand});
  return [started] {
    started->ended->Wait(absl::InfiniteDuration(), {});
    started->thread.join();
  };
}

std::unique_ptr<Signal> Scheduler::NewSignal() { return std::make_unique<SimulatedSignal>(*this); }

Scheduler::Due Scheduler::Add(absl::Duration delay, Event event) {
  const Due due(now_ + std::max(delay, absl::ZeroDuration()), added_++);
  events_.emplace(due, std::move(event));
  return due;
}

Scheduler::Strand& Scheduler::NextStrand() {
  while (true) {
    auto next = events_.extract(events_.begin());
    now_ = next.key().first;
    ABSL_CHECK(now_ != absl::InfiniteDuration()) << "every thread waits for another";
    if (next.mapped().strand != nullptr) return *next.mapped().strand;
    next.mapped().action();
  }
}

void Scheduler::Yield() {
  Strand& own = *running_;
  Strand& next = NextStrand();
  if (&next == &own) return;
  running_ = &next;
  next.turn.release();
  own.turn.acquire();
}

}  // namespace agon::simulation
