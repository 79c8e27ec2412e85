#pragma once

#include <memory>
#include <vector>

#include "schedule/agent.h"
#include "tests/simulation/store_client.h"

namespace agon::simulation {

// A daemon's place in the cluster, in which one process after another may run.
class Daemon {
 public:
  explicit Daemon(std::string name) : host_{std::move(name)} {}
  virtual ~Daemon() = default;

  Host& host() { return host_; }
  virtual bool running() const = 0;
  virtual void Start() = 0;
  // A process that is killed says no goodbye. It waits for the threads to end.
  virtual void Stop(bool killed) = 0;

 private:
  Host host_;
};

// The real store, coordinators and agents' loops, on simulated hosts.
class Cluster {
 public:
  struct Size {
    // Several at once are what a rolling update or a partition may bring about.
    int coordinators = 1;
    int workers = 1;
    int learners = 1;
  };

  Cluster(Scheduler& scheduler, Disk& disk, const Size& size, const TaskHandlers& worker_tasks,
          const TaskHandlers& learner_tasks);
  ~Cluster();

  Network& network() { return network_; }
  StoreServer& store() { return store_; }
  // All but the store.
  const std::vector<std::unique_ptr<Daemon>>& daemons() const { return daemons_; }

 private:
  class CoordinatorDaemon;
  class AgentDaemon;
  class Links;

  Scheduler& scheduler_;
  Network network_;
  StoreServer store_;
  std::vector<CoordinatorDaemon*> coordinators_;
  std::vector<std::unique_ptr<Daemon>> daemons_;
};

}  // namespace agon::simulation
