#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "schedule/lease_table.h"

namespace agon {

// The coordinator's memory: the agents that are alive and the leases that they hold. Thread-safe.
class Dispatcher {
 public:
  explicit Dispatcher(absl::Duration lease_time) : lease_time_(lease_time), leases_(lease_time) {}

  // For agents.

  // Waits up to a second for a task, but leases none once `gone` returns true.
  std::optional<v1::Task> Acquire(const v1::Agent& agent, const std::function<bool()>& gone);
  v1::HeartbeatResponse Heartbeat(const v1::HeartbeatRequest& request);
  void Finish(const v1::FinishTaskRequest& request);

  // For the reconciler. See LeaseTable.

  void SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                const v1::TaskLimits& limits, absl::Time as_of);
  void RemoveRun(const std::string& run_id);
  // Call it when every running run has its tasks. Until the first call, no agent is told to drop a
  // task, so that work in progress survives a restart of the coordinator.
  void KeepOnly(const std::set<std::string>& running);
  std::vector<LeaseTable::GivenUp> TasksGivenUp(const std::string& run_id);

  // For reports.

  v1::ListAgentsResponse Agents();
  // A live learner that has a device which `device` allows.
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

  void NoteAlive(const v1::Agent& agent, absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ForgetSilentAgents() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const absl::Duration lease_time_;
  Mutex mutex_;
  std::condition_variable_any tasks_changed_;
  LeaseTable leases_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Member> members_ ABSL_GUARDED_BY(mutex_);  // By agent id.
  bool recovered_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace agon
