#include "services/coordinator/dispatcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/stop.h"
#include "base/text.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr int kHeartbeatsPerLease = 5;
constexpr absl::Duration kLongestWait = absl::Seconds(10);
constexpr absl::Duration kTick = absl::Milliseconds(250);
constexpr size_t kMaxErrorBytes = 4096;

}  // namespace

Dispatcher::Dispatcher(absl::Duration lease_time)
    : lease_time_(lease_time), leases_(lease_time), ticker_([this](const std::stop_token& stop) {
        while (SleepFor(kTick, stop)) ServeWaiters();
      }) {}

int64_t Dispatcher::Acquire(const v1::Agent& agent, Reply reply) {
  std::optional<v1::Task> task;
  {
    const MutexLock lock(mutex_);
    const absl::Time now = SteadyNow();
    NoteAlive(agent, now);
    task = leases_.Acquire(agent, now);
    if (!task) {
      waiters_[++tickets_] = {&agent, now + kLongestWait, std::move(reply)};
      return tickets_;
    }
  }
  reply(std::move(task));
  return 0;
}

void Dispatcher::Abandon(int64_t ticket) {
  std::map<int64_t, Waiter>::node_type waiter;
  {
    const MutexLock lock(mutex_);
    waiter = waiters_.extract(ticket);
  }
  if (waiter) waiter.mapped().reply(std::nullopt);
}

v1::HeartbeatResponse Dispatcher::Heartbeat(const v1::HeartbeatRequest& request) {
  const v1::Agent& agent = request.agent();
  v1::HeartbeatResponse response;
  response.set_interval_seconds(absl::ToDoubleSeconds(lease_time_ / kHeartbeatsPerLease));
  {
    const MutexLock lock(mutex_);
    const absl::Time now = SteadyNow();
    if (!request.leaving()) {
      NoteAlive(agent, now);
      for (int i = 0; i < request.held_size(); ++i) {
        if (!leases_.Renew(agent, request.held(i), now) && recovered_) response.add_drop(i);
      }
      return response;
    }
    spdlog::info("{} has left, and handed back {} leases", agent.name(),
                 leases_.CountHeld(agent.id()));
    leases_.HandBack(agent.id(), now);
    members_.erase(agent.id());
  }
  ServeWaiters();
  return response;
}

bool Dispatcher::Finish(const v1::FinishTaskRequest& request) {
  const std::string error = ToUtf8(request.error().substr(0, kMaxErrorBytes));
  if (!error.empty()) spdlog::warn("{} failed: {}", DescribeTask(request.task()), error);
  const MutexLock lock(mutex_);
  if (request.hung()) leases_.GiveUp(request.task(), error, SteadyNow());
  return leases_.Finish(request.agent_id(), request.task(), error, SteadyNow());
}

void Dispatcher::SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                          const v1::TaskLimits& limits, absl::Time as_of) {
  {
    const MutexLock lock(mutex_);
    leases_.SetTasks(run_id, tasks, limits, as_of);
    awaiting_learner_.erase(run_id);
  }
  ServeWaiters();
}

void Dispatcher::AwaitLearner(const std::string& run_id) {
  const MutexLock lock(mutex_);
  awaiting_learner_.insert(run_id);
}

void Dispatcher::RemoveRun(const std::string& run_id) {
  const MutexLock lock(mutex_);
  leases_.RemoveRun(run_id);
  awaiting_learner_.erase(run_id);
}

void Dispatcher::KeepOnly(const std::set<std::string>& running) {
  const MutexLock lock(mutex_);
  for (const std::string& run_id : leases_.Runs()) {
    if (!running.contains(run_id)) leases_.RemoveRun(run_id);
  }
  std::erase_if(awaiting_learner_, [&](const std::string& id) { return !running.contains(id); });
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
    if (const AgentHealth::Record* health = leases_.health().Find(id)) {
      entry.set_errors_in_a_row(health->errors_in_a_row);
      entry.set_last_error(health->last_error);
    }
  }
  std::sort(response.mutable_agents()->begin(), response.mutable_agents()->end(),
            [](const auto& a, const auto& b) { return a.agent().name() < b.agent().name(); });
  return response;
}

Dispatcher::Load Dispatcher::LoadOf(v1::Role role) {
  const MutexLock lock(mutex_);
  ForgetSilentAgents();
  Load load{.tasks = leases_.Count(role)};
  if (role == v1::ROLE_LEARNER) load.tasks.waiting += std::ssize(awaiting_learner_);
  for (const auto& [id, member] : members_) {
    if (member.replaced || member.agent.role() != role) continue;
    ++load.agents;
    load.slots += member.agent.slots();
  }
  return load;
}

std::optional<v1::Agent> Dispatcher::FindLearner(const std::string& device) {
  const MutexLock lock(mutex_);
  std::optional<v1::Agent> found;
  for (const auto& [id, member] : members_) {
    if (member.agent.role() != v1::ROLE_LEARNER || !ChooseDevice(member.agent, device)) continue;
    if (!found || ChooseDevice(member.agent, "cuda")) found = member.agent;
  }
  return found;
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

void Dispatcher::ServeWaiters() {
  std::vector<std::pair<Reply, std::optional<v1::Task>>> replies;
  {
    const MutexLock lock(mutex_);
    const absl::Time now = SteadyNow();
    for (auto it = waiters_.begin(); it != waiters_.end();) {
      Waiter& waiter = it->second;
      const bool over = now > waiter.deadline || !members_.contains(waiter.agent->id());
      std::optional<v1::Task> task = over ? std::nullopt : leases_.Acquire(*waiter.agent, now);
      if (over || task) {
        replies.emplace_back(std::move(waiter.reply), std::move(task));
        it = waiters_.erase(it);
      } else {
        ++it;
      }
    }
  }
  for (auto& [reply, task] : replies) reply(std::move(task));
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
}

void Dispatcher::ForgetSilentAgents() {
  const absl::Time horizon = SteadyNow() - lease_time_;
  std::erase_if(members_, [&](const auto& entry) { return entry.second.last_seen < horizon; });
}

}  // namespace agon
