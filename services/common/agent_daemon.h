#pragma once

#include <string>

#include "plugins/flags.h"
#include "schedule/method.h"
#include "schedule/task_handler.h"
#include "services/common/daemon.h"

namespace agon {

// A daemon that dials out for tasks: a worker or a learner.
class AgentDaemon : public Daemon {
 public:
  AgentDaemon(const std::string& name, const std::string& description, std::string default_device);

  // Runs tasks until SIGTERM or SIGINT. `self` gives the role and slots.
  absl::Status Work(v1::Agent self, const Methods& methods, const TaskHandlers& handlers) const;

 private:
  std::string coordinator_ = kDefaultCoordinatorAddress;
  std::string store_ = kDefaultStoreAddress;
  std::string agent_name_;
  std::string device_;
  std::string device_to_try_;
  PluginFlags plugins_;
  bool check_ = false;
};

}  // namespace agon
