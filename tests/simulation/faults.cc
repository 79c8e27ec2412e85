#include "tests/simulation/faults.h"

#include "base/stop.h"
#include "spdlog/spdlog.h"

namespace agon::simulation {
namespace {

class Injector {
 public:
  Injector(Scheduler& scheduler, Disk& disk, Cluster& cluster)
      : scheduler_(scheduler), disk_(disk), cluster_(cluster) {}

  void StopADaemon() {
    Daemon& daemon = *cluster_.daemons()[Below(cluster_.daemons().size())];
    if (!daemon.running()) return;
    const bool killed = scheduler_.Happens(0.8);
    spdlog::info("simulation: {} is {}", daemon.host().name, killed ? "killed" : "stopped");
    daemon.Stop(killed);
    if (scheduler_.Happens(0.5)) daemon.Start();
  }

  void KillTheStore() { CrashTheStore(Crash::kKill); }
  void CutThePower() { CrashTheStore(Crash::kPowerCut); }

  void FillTheDisk() {
    spdlog::info("simulation: the disk is about to fill");
    disk_.FillAfter(Below(kOperationsAhead));
  }

  // One host loses some of its links, in one direction or both.
  void Partition() {
    const Host& isolated = AnyHost();
    spdlog::info("simulation: {} is partly cut off", isolated.name);
    for (int i = 0; i < 3; ++i) {
      const Host& other = AnyHost();
      if (scheduler_.Happens(0.8)) cluster_.network().Cut(isolated, other);
      if (scheduler_.Happens(0.8)) cluster_.network().Cut(other, isolated);
    }
  }

  void DisturbMessages() {
    const auto rate = [&] {
      return scheduler_.Happens(0.5) ? 0.15 * scheduler_.rng().Uniform() : 0;
    };
    const Network::Faults faults{.loss = rate(), .repeat = rate(), .long_delay = rate() / 4};
    spdlog::info("simulation: of messages, {:.2f} are lost, {:.2f} repeated and {:.2f} late",
                 faults.loss, faults.repeat, faults.long_delay);
    cluster_.network().set_faults(faults);
  }

  // A steady clock only jumps ahead, as it does when a virtual machine is resumed.
  void StepAClock() {
    Host& host = AnyHost();
    const absl::Duration step = scheduler_.Between(absl::Seconds(1), absl::Hours(2));
    spdlog::info("simulation: a clock of {} steps by {}", host.name, absl::FormatDuration(step));
    if (scheduler_.Happens(0.7)) host.steady_offset += step;
    host.wall_offset += scheduler_.Happens(0.5) ? step : -step;
  }

  // Each with this probability.
  void Mend(double probability) {
    if (scheduler_.Happens(probability)) cluster_.network().MendAll();
    if (scheduler_.Happens(probability)) cluster_.network().set_faults({});
    if (scheduler_.Happens(probability)) disk_.Heal();
    for (const std::unique_ptr<Daemon>& daemon : cluster_.daemons()) {
      if (!daemon->running() && scheduler_.Happens(probability)) daemon->Start();
    }
  }

 private:
  // Some commits' worth.
  static constexpr int kOperationsAhead = 24;

  int Below(size_t bound) { return static_cast<int>(scheduler_.rng().Below(bound)); }

  Host& AnyHost() {
    const size_t index = Below(cluster_.daemons().size() + 1);
    return index < cluster_.daemons().size() ? cluster_.daemons()[index]->host()
                                             : cluster_.store().host();
  }

  void CrashTheStore(Crash crash) {
    const bool now = scheduler_.Happens(0.3);
    spdlog::info("simulation: the store {} {}", crash == Crash::kKill ? "is killed" : "loses power",
                 now ? "now" : "soon");
    if (now) {
      cluster_.store().CrashNow(crash);
    } else {
      disk_.CrashAfter(Below(kOperationsAhead), crash);
    }
  }

  Scheduler& scheduler_;
  Disk& disk_;
  Cluster& cluster_;
};

}  // namespace

void InjectFaults(Scheduler& scheduler, Disk& disk, Cluster& cluster, absl::Duration duration,
                  const std::stop_token& stop) {
  std::vector kinds = {&Injector::StopADaemon, &Injector::KillTheStore, &Injector::CutThePower,
                       &Injector::FillTheDisk, &Injector::Partition,    &Injector::DisturbMessages,
                       &Injector::StepAClock};
  scheduler.rng().Shuffle(std::span(kinds));
  kinds.resize(1 + scheduler.rng().Below(kinds.size()));
  const absl::Duration pace = scheduler.Between(absl::Milliseconds(500), absl::Seconds(5));

  Injector injector(scheduler, disk, cluster);
  const absl::Duration end = scheduler.now() + duration;
  do {
    injector.Mend(0.4);
    (injector.*kinds[scheduler.rng().Below(kinds.size())])();
  } while (SleepFor(scheduler.Between(pace / 10, pace * 3), stop) && scheduler.now() < end);
  spdlog::info("simulation: the faults are over");
  injector.Mend(1);
}

}  // namespace agon::simulation
