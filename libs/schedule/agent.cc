#include "schedule/agent.h"

#include <algorithm>

#include "base/host.h"
#include "base/random.h"
#include "base/retry.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "schedule/run_status.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr absl::Duration kShortTimeout = absl::Seconds(5);

const char* OutcomeName(const absl::Status& status, bool abandoned) {
  if (abandoned) return "abandoned";
  return status.ok() ? "done" : "failed";
}

}  // namespace

Agent::Agent(v1::Agent self, TaskHandlers handlers, std::unique_ptr<AgentLinks> links)
    : self_(std::move(self)),
      cpu_type_(CpuType()),
      handlers_(std::move(handlers)),
      links_(std::move(links)) {
  self_.set_id(UniqueId());
  self_.set_host(HostName());
  self_.set_build(BuildId());
  self_.set_cores(UsableCores());
  for (const auto& [kind, handler] : handlers_) self_.add_task_kinds(kind);
  threads_.emplace_back([this](const std::stop_token& stop) { SendHeartbeats(stop); });
  for (int slot = 0; slot < self_.slots(); ++slot) {
    threads_.emplace_back([this, slot](const std::stop_token& stop) { RunSlot(slot, stop); });
  }
}

Agent::~Agent() {
  for (Thread& thread : threads_) thread.RequestStop();
  threads_.clear();
  Leave();
}

void Agent::Leave() const {
  v1::HeartbeatRequest request;
  *request.mutable_agent() = self_;
  request.set_leaving(true);
  // If this fails, the leases expire.
  links_->Heartbeat(request, absl::Seconds(2), {}).IgnoreError();
}

std::map<std::string, Agent::Totals> Agent::TotalsByKind() const {
  const MutexLock lock(mutex_);
  return totals_;
}

int Agent::BusySlots() const {
  const MutexLock lock(mutex_);
  return static_cast<int>(held_.size());
}

void Agent::RunSlot(int slot, const std::stop_token& stop) {
  v1::AcquireTaskRequest acquire;
  *acquire.mutable_agent() = self_;
  while (!stop.stop_requested()) {
    const auto lease = links_->AcquireTask(acquire, stop);
    if (!lease.ok()) SleepFor(absl::Milliseconds(100), stop);  // The heartbeat reports why.
    if (!lease.ok() || !lease->has_task()) continue;

    const v1::Task& task = lease->task();
    std::stop_source abandon;
    const std::stop_callback on_stop(stop, [&] { abandon.request_stop(); });
    {
      const MutexLock lock(mutex_);
      held_[slot] = {task.id(), abandon};
    }
    const absl::Time start = SteadyNow();
    const absl::Status status = CatchExceptions([&] {
      const OnHang on_hang(
          [this, id = task.id()](const absl::Status& cause) { ReportHang(id, cause); });
      return Execute(task, abandon.get_token());
    });
    const bool abandoned = !status.ok() && abandon.stop_requested();
    {
      const MutexLock lock(mutex_);
      held_.erase(slot);
      Totals& totals = totals_[task.spec().kind()];
      ++totals.tasks[OutcomeName(status, abandoned)];
      totals.seconds += absl::ToDoubleSeconds(SteadyNow() - start);
    }
    if (abandoned) continue;

    v1::FinishTaskRequest finish;
    finish.set_agent_id(self_.id());
    *finish.mutable_task() = task.id();
    if (!status.ok()) {
      spdlog::error("{} ({}): {}", DescribeTask(task.id()), task.spec().kind(), status.message());
      finish.set_error(status.message().empty() ? status.ToString() : ToUtf8(status.message()));
    }
    // If this fails, the coordinator finds the result in the store, or the lease expires.
    links_->FinishTask(finish, kShortTimeout, stop).IgnoreError();
  }
}

absl::Status Agent::Execute(const v1::Task& task, const std::stop_token& stop) {
  const v1::TaskSpec& spec = task.spec();
  if (!CanRun(self_, spec)) return absl::UnimplementedError(self_.name() + " cannot run this task");
  const std::string device =
      ChooseDevice(self_, spec.device().empty() ? "auto" : spec.device()).value_or("cpu");
  // A learner runs one task at a time, on several threads.
  const auto cpu_clock = self_.role() == v1::ROLE_LEARNER ? ProcessCpuSeconds : ThreadCpuSeconds;
  const double cpu_start = cpu_clock();
  const absl::Time start = SteadyNow();

  const std::unique_ptr<Store> store = links_->OpenStore(stop);
  // A learner seldom reads an artifact twice.
  ArtifactCache* cache = self_.role() == v1::ROLE_WORKER ? &cache_ : nullptr;
  AGON_ASSIGN_OR_RETURN(TaskOutput output,
                        handlers_.at(spec.kind())(TaskContext(task, *store, device, stop, cache)));

  const double seconds = absl::ToDoubleSeconds(SteadyNow() - start);
  v1::TaskResult result;
  result.set_agent(self_.name());
  result.set_platform(absl::StrCat("build ", self_.build(), " on ",
                                   device == "cpu" ? cpu_type_ : std::string(kGpuPlatform)));
  result.set_wall_seconds(seconds);
  result.set_cpu_seconds(cpu_clock() - cpu_start);
  AGON_RETURN_IF_ERROR(CommitOutput(*store, task.id(), std::move(output), std::move(result), stop));
  spdlog::info("{} ({}) took {:.2f} s", DescribeTask(task.id()), spec.kind(), seconds);
  return absl::OkStatus();
}

// The process is about to end, through no fault of its other tasks.
void Agent::ReportHang(const v1::TaskId& task, const absl::Status& cause) const {
  v1::FinishTaskRequest finish;
  finish.set_agent_id(self_.id());
  *finish.mutable_task() = task;
  finish.set_error(ToUtf8(cause.message()));
  finish.set_hung(true);
  links_->FinishTask(finish, kShortTimeout, {}).IgnoreError();
  Leave();
}

void Agent::SendHeartbeats(const std::stop_token& stop) {
  bool failing = false;
  for (absl::Duration pause; SleepFor(pause, stop);) {
    v1::HeartbeatRequest request;
    *request.mutable_agent() = self_;
    std::vector<std::stop_source> abandons;
    {
      const MutexLock lock(mutex_);
      for (const auto& [slot, held] : held_) {
        *request.add_held() = held.task;
        abandons.push_back(held.abandon);
      }
    }
    const auto response = links_->Heartbeat(request, kShortTimeout, stop);
    if (stop.stop_requested()) return;
    if (!failing && !response.ok())
      spdlog::warn("will keep trying: {}", response.status().message());
    if (failing && response.ok()) spdlog::info("reached the coordinator");
    failing = !response.ok();
    pause = absl::Milliseconds(100);
    if (!response.ok()) continue;
    pause = std::max(pause, absl::Seconds(response->interval_seconds()));
    for (const int index : response->drop()) {
      if (index >= 0 && index < std::ssize(abandons)) abandons[index].request_stop();
    }
  }
}

}  // namespace agon
