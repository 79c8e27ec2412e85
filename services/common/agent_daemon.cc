#include "services/common/agent_daemon.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_join.h"
#include "base/host.h"
#include "base/text.h"
#include "plugins/loader.h"
#include "schedule/agent.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"
#include "training/device.h"

namespace agon {
namespace {

std::vector<Sample> SampleAgent(const Agent& agent, int slots) {
  std::vector<Sample> samples = {
      {"agon_slots", "Tasks that it can run at a time.", {}, static_cast<double>(slots)},
      {"agon_busy_slots", "Tasks that it is running.", {}, static_cast<double>(agent.BusySlots())}};
  for (const auto& [kind, totals] : agent.TotalsByKind()) {
    for (const auto& [outcome, count] : totals.tasks) {
      samples.push_back({"agon_tasks_total",
                         "Tasks that have ended.",
                         {{"kind", kind}, {"outcome", outcome}},
                         count});
    }
    samples.push_back({"agon_task_seconds_total", "Their time.", {{"kind", kind}}, totals.seconds});
  }
  return samples;
}

// An agent with a broken GPU would fail every task, and so every run. A restart may mend it.
TaskHandlers ExitOnLostDevice(TaskHandlers handlers) {
  for (auto& [kind, handler] : handlers) {
    handler = [inner = handler](const TaskContext& context) {
      absl::StatusOr<TaskOutput> output = CatchExceptions([&] { return inner(context); });
      if (output.ok() || context.device() == "cpu" || DeviceWorks(context.device())) return output;
      spdlog::error("{} no longer works: {}", context.device(), output.status().message());
      std::_Exit(1);
    };
  }
  return handlers;
}

}  // namespace

AgentDaemon::AgentDaemon(const std::string& name, const std::string& description,
                         std::string default_device)
    : Daemon(name, description, "127.0.0.1:0"), device_(std::move(default_device)) {
  flags().Text("--coordinator", coordinator_, "The coordinator's address", "AGON_COORDINATOR");
  flags().Text("--store", store_, "The replay store's address", "AGON_STORE");
  flags().Text("--name", agent_name_,
               "A name of its own. A restart under the same name frees its leases at once");
  flags().Text("--device", device_, "The devices to offer: auto (all), cpu, cuda or cuda:N");
  flags().Flag("--check", check_, "Only check that the device is here");
  AddPluginFlag(flags(), plugin_dir_);
}

absl::Status AgentDaemon::Work(v1::Agent self, const Methods& methods,
                               const TaskHandlers& handlers) const {
  const std::vector<std::string> devices = AvailableDevices();
  for (const std::string& device : devices) {
    if (DeviceMatches(device_, device)) self.add_devices(device);
  }
  if (self.devices().empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no device ", Quote(device_),
                     "; this build and machine offer: ", absl::StrJoin(devices, ", ")));
  }
  if (check_) return absl::OkStatus();
  AGON_RETURN_IF_ERROR(LoadPlugins(plugin_dir_));
  self.set_name(ToUtf8(agent_name_.empty()
                           ? absl::StrCat(RoleName(self.role()), "-", HostName(), "-", getpid())
                           : agent_name_));
  for (const std::string& rules : methods.KnownRules()) self.add_rules(rules);
  return Serve({}, [&] {
    const Agent agent(self, ExitOnLostDevice(handlers),
                      Peer("the coordinator", coordinator_, credentials()),
                      Peer("the replay store", store_, credentials()));
    return WaitForStop([&] { return SampleAgent(agent, self.slots()); });
  });
}

}  // namespace agon
