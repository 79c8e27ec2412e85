#include "services/coordinator/reconciler.h"

#include "base/memory_limit.h"
#include "base/stop.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr absl::Duration kSweepInterval = absl::Milliseconds(500);

}  // namespace

void Reconciler::Start() {
  thread_.emplace([this](const std::stop_token& stop) { Run(stop); });
}

void Reconciler::Wake(const std::string& run_id) {
  const MutexLock lock(mutex_);
  changed_.insert(run_id);
  woken_->Raise();
}

void Reconciler::Run(const std::stop_token& stop) {
  absl::Time next_sweep = SteadyNow();
  while (!stop.stop_requested()) {
    woken_->Wait(next_sweep - SteadyNow(), stop);
    std::set<std::string> changed;
    {
      const MutexLock lock(mutex_);
      changed.swap(changed_);
    }
    for (const std::string& run_id : changed) {
      if (const auto driver = drivers_.find(run_id); driver != drivers_.end()) {
        Report(run_id, driver->second.Reconcile());
      } else {
        next_sweep = SteadyNow();
      }
    }
    if (SteadyNow() >= next_sweep && !stop.stop_requested()) {
      Sweep();
      ReleaseFreeMemory();
      next_sweep = SteadyNow() + kSweepInterval;
    }
  }
}

void Reconciler::Sweep() {
  const absl::StatusOr<v1::ListRunsResponse> listing = store_.ListRuns();
  Report("listing runs", listing.status());
  if (!listing.ok()) return;
  std::set<std::string> running;
  for (const v1::ListRunsResponse::Entry& run : listing->runs()) {
    const std::string& run_id = run.run_id();
    if (!run.error().empty()) Report(run_id, absl::UnknownError(run.error()));
    if (run.state() != v1::RUN_STATE_RUNNING) continue;
    running.insert(run_id);
    RunDriver& driver =
        drivers_.try_emplace(run_id, run_id, store_, methods_, dispatcher_).first->second;
    Report(run_id, driver.Reconcile());
  }
  std::erase_if(drivers_, [&](const auto& entry) { return !running.contains(entry.first); });
  dispatcher_.KeepOnly(running);
}

void Reconciler::Report(const std::string& subject, const absl::Status& status) {
  if (status.ok()) {
    last_errors_.erase(subject);
  } else if (std::exchange(last_errors_[subject], status.message()) != status.message()) {
    spdlog::warn("{}: {}", subject, status.message());
  }
}

}  // namespace agon
