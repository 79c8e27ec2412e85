#pragma once

#include <map>
#include <set>
#include <string>

#include "absl/time/time.h"
#include "agon/v1/coordinator.pb.h"

namespace agon {

// How each live agent's last tasks have gone, so that a sick agent's errors are not taken for those
// of its tasks. Not thread-safe.
class AgentHealth {
 public:
  struct Record {
    v1::Agent agent;
    absl::Time last_seen;
    // Whether its last task succeeded.
    bool trusted = false;
    int errors_in_a_row = 0;
    std::string last_error;
  };

  void NoteAlive(const v1::Agent& agent, absl::Time now);
  // An empty `error` is a success.
  void NoteOutcome(const std::string& agent_id, const std::string& error);
  void Forget(const std::string& agent_id) { records_.erase(agent_id); }
  void ForgetSilentSince(absl::Time horizon);

  // Null for an agent that is not known.
  const Record* Find(const std::string& agent_id) const;

  // Whether an agent can run `task`, and its name is not one of `tried`.
  bool HasUntried(const v1::TaskSpec& task, const std::set<std::string>& tried,
                  bool trusted_only = false) const;

 private:
  std::map<std::string, Record> records_;  // By agent id.
};

}  // namespace agon
