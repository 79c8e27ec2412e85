#include "services/coordinator/dispatcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/stop.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr int kHeartbeatsPerLease = 5;

}  // namespace

std::optional<v1::Task> Dispatcher::Acquire(const v1::Agent& agent,
                                            const std::function<bool()>& gone) {
  const absl::Time deadline = SteadyNow() + absl::Seconds(1);
  const MutexLock lock(mutex_);
  if (!gone()) NoteAlive(agent, SteadyNow());
  while (!gone() && members_.contains(agent.id()) && SteadyNow() < deadline) {
    if (std::optional<v1::Task> task = leases_.Acquire(agent, SteadyNow())) return task;
    tasks_changed_.wait_for(mutex_, std::chrono::milliseconds(250));
  }
  return std::nullopt;
}

v1::HeartbeatResponse Dispatcher::Heartbeat(const v1::HeartbeatRequest& request) {
  const v1::Agent& agent = request.agent();
  v1::HeartbeatResponse response;
  response.set_interval_seconds(absl::ToDoubleSeconds(lease_time_ / kHeartbeatsPerLease));
  const MutexLock lock(mutex_);
  const absl::Time now = SteadyNow();
  if (request.leaving()) {
    spdlog::info("{} has left", agent.name());
    leases_.HandBack(agent.id(), now);
    members_.erase(agent.id());
    tasks_changed_.notify_all();
    return response;
  }
  NoteAlive(agent, now);
  for (int i = 0; i < request.held_size(); ++i) {
    if (!leases_.Renew(agent, request.held(i), now) && recovered_) response.add_drop(i);
  }
  return response;
}

void Dispatcher::Finish(const v1::FinishTaskRequest& request) {
  const MutexLock lock(mutex_);
  leases_.Finish(request.agent_id(), request.task(), request.error(), SteadyNow());
  if (request.error().empty()) return;
  spdlog::warn("{} failed: {}", DescribeTask(request.task()), request.error());
  tasks_changed_.notify_all();
}

void Dispatcher::SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                          const v1::TaskLimits& limits, absl::Time as_of) {
  const MutexLock lock(mutex_);
  leases_.SetTasks(run_id, tasks, limits, as_of);
  tasks_changed_.notify_all();
}

void Dispatcher::RemoveRun(const std::string& run_id) {
  const MutexLock lock(mutex_);
  leases_.RemoveRun(run_id);
}

void Dispatcher::KeepOnly(const std::set<std::string>& running) {
  const MutexLock lock(mutex_);
  for (const std::string& run_id : leases_.Runs()) {
    if (!running.contains(run_id)) leases_.RemoveRun(run_id);
  }
  ForgetSilentAgents();
  recovered_ = true;
}

std::vector<LeaseTable::GivenUp> Dispatcher::TasksGivenUp(const std::string& run_id) {
  const MutexLock lock(mutex_);
  return leases_.TasksGivenUp(run_id, SteadyNow());
}

v1::ListAgentsResponse Dispatcher::Agents() {
  const MutexLock lock(mutex_);
  ForgetSilentAgents();
  v1::ListAgentsResponse response;
  for (const auto& [id, member] : members_) {
    if (member.replaced) continue;
    v1::ListAgentsResponse::Entry& entry = *response.add_agents();
    *entry.mutable_agent() = member.agent;
    entry.set_tasks(leases_.CountHeld(id));
  }
  std::sort(response.mutable_agents()->begin(), response.mutable_agents()->end(),
            [](const auto& a, const auto& b) { return a.agent().name() < b.agent().name(); });
  return response;
}

std::optional<v1::Agent> Dispatcher::FindLearner(const std::string& device) {
  const MutexLock lock(mutex_);
  for (const auto& [id, member] : members_) {
    if (member.agent.role() == v1::ROLE_LEARNER && ChooseDevice(member.agent, device)) {
      return member.agent;
    }
  }
  return std::nullopt;
}

bool Dispatcher::HasRun(const std::string& run_id) {
  const MutexLock lock(mutex_);
  return std::ranges::binary_search(leases_.Runs(), run_id);
}

void Dispatcher::Describe(v1::RunStatus& status) {
  const MutexLock lock(mutex_);
  ForgetSilentAgents();
  for (v1::TaskStatus& task : leases_.Describe(status.run_id(), SteadyNow())) {
    *status.add_tasks() = std::move(task);
  }
  std::vector<const v1::Agent*> agents;
  agents.reserve(members_.size());
  for (const auto& [id, member] : members_) agents.push_back(&member.agent);
  const auto any_agent = [&](const auto& fits) {
    return std::ranges::any_of(agents, [&](const v1::Agent* agent) { return fits(*agent); });
  };
  std::set<std::string> missing;
  std::set<v1::Role> absent;
  for (const v1::Role role : {v1::ROLE_WORKER, v1::ROLE_LEARNER}) {
    if (any_agent([&](const v1::Agent& agent) { return agent.role() == role; })) continue;
    absent.insert(role);
    missing.insert(absl::StrCat("a ", RoleName(role), ": none is connected"));
  }
  for (const v1::TaskSpec& task : leases_.Unfinished(status.run_id())) {
    if (absent.contains(task.role()) ||
        any_agent([&](const v1::Agent& agent) { return CanRun(agent, task); })) {
      continue;
    }
    missing.insert(absl::StrCat("a ", RoleName(task.role()), " that can run ", task.kind(), " for ",
                                task.rules(), task.device().empty() ? "" : " on ", task.device()));
  }
  status.mutable_waiting_for()->Add(missing.begin(), missing.end());
}

void Dispatcher::NoteAlive(const v1::Agent& agent, absl::Time now) {
  if (const auto found = members_.find(agent.id()); found != members_.end()) {
    found->second.last_seen = now;
    found->second.replaced = false;
    return;
  }
  spdlog::info("{} has joined from {}, with {} slots", agent.name(), agent.host(), agent.slots());
  // A namesake stays a member until it falls silent. If it is alive after all, the two then do not
  // keep replacing each other.
  for (auto& [id, member] : members_) {
    if (member.agent.name() != agent.name()) continue;
    leases_.Lose(id, now);
    member.replaced = true;
  }
  members_[agent.id()] = {agent, now};
  tasks_changed_.notify_all();
}

void Dispatcher::ForgetSilentAgents() {
  const absl::Time horizon = SteadyNow() - lease_time_;
  std::erase_if(members_, [&](const auto& entry) { return entry.second.last_seen < horizon; });
}

}  // namespace agon
