#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "base/runtime.h"
#include "schedule/lease_table.h"

namespace agon {

// The coordinator's memory: the agents that are alive and the leases that they hold. Thread-safe.
class Dispatcher {
 public:
  // Called once, on any thread, and with no lock held.
  using Reply = std::function<void(std::optional<v1::Task>)>;

  struct Load {
    int64_t agents = 0;
    int64_t slots = 0;
    LeaseTable::Counts tasks;
  };

  explicit Dispatcher(absl::Duration lease_time);

  // For agents.

  // Replies with a task, or with none after ten seconds. No thread waits meanwhile. `agent` must
  // live until the reply. Returns a ticket for Abandon, which has the reply made at once.
  int64_t Acquire(const v1::Agent& agent, Reply reply);
  void Abandon(int64_t ticket);
  v1::HeartbeatResponse Heartbeat(const v1::HeartbeatRequest& request);
  // Whether the task's run should be looked at now.
  bool Finish(const v1::FinishTaskRequest& request);

  // For the reconciler. See LeaseTable.

  void SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                const v1::TaskLimits& limits, absl::Time as_of);
  // Until its tasks are set again, the run counts as one task that waits for a learner.
  void AwaitLearner(const std::string& run_id);
  void RemoveRun(const std::string& run_id);
  // Call it when every running run has its tasks. Until the first call, no agent is told to drop a
  // task, so that work in progress survives a restart of the coordinator.
  void KeepOnly(const std::set<std::string>& running);
  std::vector<LeaseTable::GivenUp> TasksGivenUp(const std::string& run_id);

  // For reports.

  v1::ListAgentsResponse Agents();
  Load LoadOf(v1::Role role);
  // A live learner that has a device which `device` allows: one with a GPU, if any does.
  std::optional<v1::Agent> FindLearner(const std::string& device);
  bool HasRun(const std::string& run_id);
  // Adds the run's tasks, and the agents that they lack.
  void Describe(v1::RunStatus& status);

 private:
  struct Member {
    v1::Agent agent;
    absl::Time last_seen;
    bool replaced = false;
  };

  struct Waiter {
    const v1::Agent* agent;
    absl::Time deadline;
    Reply reply;
  };

  // Replies to the waiters that can have a task, or are to wait no longer.
  void ServeWaiters() ABSL_LOCKS_EXCLUDED(mutex_);
  void NoteAlive(const v1::Agent& agent, absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ForgetSilentAgents() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const absl::Duration lease_time_;
  Mutex mutex_;
  LeaseTable leases_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Member> members_ ABSL_GUARDED_BY(mutex_);   // By agent id.
  std::set<std::string> awaiting_learner_ ABSL_GUARDED_BY(mutex_);  // Run ids.
  bool recovered_ ABSL_GUARDED_BY(mutex_) = false;
  std::map<int64_t, Waiter> waiters_ ABSL_GUARDED_BY(mutex_);  // By ticket, and so oldest first.
  int64_t tickets_ ABSL_GUARDED_BY(mutex_) = 0;

  // Serves the waiters as leases expire and deadlines pass.
  Thread ticker_;
};

}  // namespace agon
