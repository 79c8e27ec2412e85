#pragma once

#include <list>
#include <map>
#include <stop_token>

#include "base/mutex.h"
#include "base/runtime.h"
#include "schedule/agent_links.h"
#include "schedule/task_handler.h"
#include "store/artifact_cache.h"

namespace agon {

// The task loop of workers and learners. From construction on, each slot's thread leases a task,
// runs it and commits the result. Peers may come and go meanwhile.
class Agent {
 public:
  // `self` gives the name, role, slots, devices and rules.
  Agent(v1::Agent self, TaskHandlers handlers, std::unique_ptr<AgentLinks> links);

  // Abandons the tasks in progress, and hands back their leases.
  ~Agent();

  struct Totals {
    std::map<std::string, double> tasks;  // By outcome: done, failed or abandoned.
    double seconds = 0;
  };

  std::map<std::string, Totals> TotalsByKind() const;
  int BusySlots() const;

 private:
  struct Held {
    v1::TaskId task;
    std::stop_source abandon;
  };

  void RunSlot(int slot, const std::stop_token& stop);
  absl::Status Execute(const v1::Task& task, const std::stop_token& stop);
  void SendHeartbeats(const std::stop_token& stop);
  void ReportHang(const v1::TaskId& task, const absl::Status& cause) const;
  void Leave() const;

  v1::Agent self_;
  const std::string cpu_type_;
  const TaskHandlers handlers_;
  const std::unique_ptr<AgentLinks> links_;
  ArtifactCache cache_{64 << 20};

  mutable Mutex mutex_;
  std::map<std::string, Totals> totals_ ABSL_GUARDED_BY(mutex_);
  std::map<int, Held> held_ ABSL_GUARDED_BY(mutex_);  // By slot.

  std::list<Thread> threads_;
};

}  // namespace agon
