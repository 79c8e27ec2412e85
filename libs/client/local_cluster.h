#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/child_process.h"
#include "base/reserved_port.h"
#include "client/connection.h"
#include "client/local_devices.h"
#include "client/run_lock.h"

namespace agon {

// The daemons of one local run, as children of this thread. They die with it.
class LocalCluster {
 public:
  // `lock` is the run's, and must outlive the cluster.
  static absl::StatusOr<std::unique_ptr<LocalCluster>> Start(
      const RunPlace& place, const RunLock& lock, const LocalAgents& agents,
      std::span<const std::string> plugin_folders);

  LocalCluster(Path logs, int lock_fd) : logs_(std::move(logs)), lock_fd_(lock_fd) {}

  // Stops the agents, then the coordinator, then the store.
  ~LocalCluster();

  const std::string& coordinator() const { return coordinator_; }

  // Restarts the daemons that have died. Fails if one keeps dying as it starts.
  absl::Status Supervise();

 private:
  struct Daemon {
    std::string name;
    std::vector<std::string> command;
    bool agent = false;
    std::unique_ptr<ChildProcess> process;
    absl::Time started;
    int false_starts = 0;
  };

  absl::StatusOr<std::string> ReserveAddress();
  absl::Status Launch(Daemon& daemon) const;
  Path LogOf(const Daemon& daemon) const { return logs_ / (daemon.name + ".log"); }

  const Path logs_;
  const int lock_fd_;
  std::vector<ReservedPort> ports_;
  std::string coordinator_;
  std::vector<Daemon> daemons_;
};

}  // namespace agon
