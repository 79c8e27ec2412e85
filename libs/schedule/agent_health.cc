#include "schedule/agent_health.h"

#include <algorithm>
#include <ranges>

#include "schedule/task_matching.h"

namespace agon {

void AgentHealth::NoteAlive(const v1::Agent& agent, absl::Time now) {
  const auto [record, added] = records_.try_emplace(agent.id());
  if (added) record->second.agent = agent;
  record->second.last_seen = now;
}

void AgentHealth::NoteOutcome(const std::string& agent_id, const std::string& error) {
  const auto found = records_.find(agent_id);
  if (found == records_.end()) return;
  Record& record = found->second;
  record.trusted = error.empty();
  record.errors_in_a_row = error.empty() ? 0 : record.errors_in_a_row + 1;
  record.last_error = error;
}

void AgentHealth::ForgetSilentSince(absl::Time horizon) {
  std::erase_if(records_, [&](const auto& known) { return known.second.last_seen < horizon; });
}

const AgentHealth::Record* AgentHealth::Find(const std::string& agent_id) const {
  const auto found = records_.find(agent_id);
  return found == records_.end() ? nullptr : &found->second;
}

bool AgentHealth::HasUntried(const v1::TaskSpec& task, const std::set<std::string>& tried,
                             bool trusted_only) const {
  return std::ranges::any_of(std::views::values(records_), [&](const Record& record) {
    return (record.trusted || !trusted_only) && !tried.contains(record.agent.name()) &&
           CanRun(record.agent, task);
  });
}

}  // namespace agon
