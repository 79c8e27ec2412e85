#include "schedule/task_matching.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "devices/device_names.h"

namespace agon {

std::optional<std::string> ChooseDevice(const v1::Agent& agent, std::string_view wanted) {
  for (const std::string& device : agent.devices()) {
    if (DeviceMatches(wanted, device)) return device;
  }
  return std::nullopt;
}

bool CanRun(const v1::Agent& agent, const v1::TaskSpec& task) {
  const auto has = [](const auto& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  };
  return agent.role() == task.role() && has(agent.task_kinds(), task.kind()) &&
         has(agent.rules(), task.rules()) &&
         (task.device().empty() || ChooseDevice(agent, task.device()));
}

std::string_view RoleName(v1::Role role) { return role == v1::ROLE_LEARNER ? "learner" : "worker"; }

std::string DescribeTask(const v1::TaskId& id) {
  return absl::StrCat(id.run_id(), " trial ", id.trial(), " stage ", id.stage(), " task ",
                      id.index());
}

}  // namespace agon
