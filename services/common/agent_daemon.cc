#include "services/common/agent_daemon.h"

#include <unistd.h>

#include "base/host.h"
#include "base/stop.h"
#include "base/text.h"
#include "schedule/agent.h"
#include "schedule/task_matching.h"

namespace agon {

AgentDaemon::AgentDaemon(const std::string& name, const std::string& description)
    : Daemon(name, description, "127.0.0.1:0") {
  flags().Text("--coordinator", coordinator_, "The coordinator's address", "AGON_COORDINATOR");
  flags().Text("--store", store_, "The replay store's address", "AGON_STORE");
  flags().Text("--name", agent_name_,
               "A name of its own. A restart under the same name frees its leases at once");
}

absl::Status AgentDaemon::Work(v1::Agent self, const Methods& methods,
                               const TaskHandlers& handlers) const {
  self.set_name(ToUtf8(agent_name_.empty()
                           ? absl::StrCat(RoleName(self.role()), "-", HostName(), "-", getpid())
                           : agent_name_));
  for (const std::string& rules : methods.KnownRules()) self.add_rules(rules);
  return Serve({}, [&] {
    const Agent agent(self, handlers, Peer("the coordinator", coordinator_),
                      Peer("the replay store", store_));
    WaitForStopSignal();
  });
}

}  // namespace agon
