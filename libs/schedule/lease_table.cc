#include "schedule/lease_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "schedule/task_matching.h"

namespace agon {
namespace {

// A task lags once it has taken this many times the usual for its kind, plus kLeastLag.
constexpr int kLagFactor = 4;
constexpr absl::Duration kLeastLag = absl::Seconds(20);

// A task that has lost this many leases may be killing its process, and so runs alone.
constexpr int kSuspectLosses = 2;

}  // namespace

template <typename Predicate>
void LeaseTable::EndLeases(Run& run, Entry& entry, bool lost, absl::Time now,
                           const Predicate& ends) {
  std::erase_if(entry.leases, [&](const auto& held) {
    const auto& [agent_id, lease] = held;
    if (!ends(agent_id, lease)) return false;
    run.used[entry.task.spec().role()] += now - lease.start;
    if (lost) {
      ++entry.lost;
      entry.last_error = lease.agent_name + " died or fell silent while holding it";
    }
    return true;
  });
}

template <typename Predicate>
void LeaseTable::EndAllLeases(bool lost, absl::Time now, const Predicate& ends) {
  for (auto& [run_id, run] : runs_) {
    for (auto& [key, entry] : run.entries) EndLeases(run, entry, lost, now, ends);
  }
}

void LeaseTable::SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                          const v1::TaskLimits& limits, absl::Time as_of) {
  Run& run = runs_[run_id];
  run.limits = limits;
  std::map<TaskKey, Entry> entries;
  for (const v1::Task& task : tasks) {
    const TaskKey key = KeyOf(task.id());
    auto old = run.entries.extract(key);
    Entry& entry = entries[key] = old ? std::move(old.mapped()) : Entry{task, as_of};
    // The store was read after the task was reported, and has no result after all.
    if (entry.finished && *entry.finished < as_of) entry.finished.reset();
  }
  for (auto& [key, entry] : run.entries) {
    EndLeases(run, entry, /*lost=*/false, as_of, [](const auto&...) { return true; });
  }
  run.entries = std::move(entries);
}

void LeaseTable::RemoveRun(const std::string& run_id) { runs_.erase(run_id); }

std::vector<std::string> LeaseTable::Runs() const {
  std::vector<std::string> ids;
  ids.reserve(runs_.size());
  for (const auto& [run_id, run] : runs_) ids.push_back(run_id);
  return ids;
}

std::optional<v1::Task> LeaseTable::Acquire(const v1::Agent& agent, absl::Time now) {
  if (!v1::Role_IsValid(agent.role())) return std::nullopt;
  Expire(now);
  // Lowest first: held already, the run's leases, the run's use, the task's age.
  using Rank = std::tuple<bool, int, absl::Duration, absl::Time>;
  Rank best_rank;
  Entry* best = nullptr;
  bool busy = false;
  absl::Duration& served = served_[agent.role()];
  for (auto& [run_id, run] : runs_) {
    absl::Duration& used = run.used[agent.role()];
    used = std::max(used, served);
    int leases = 0;
    for (const auto& [key, entry] : run.entries) {
      const bool own = entry.leases.contains(agent.id());
      if (own && entry.lost >= kSuspectLosses) return std::nullopt;
      busy = busy || own;
      if (entry.task.spec().role() == agent.role()) leases += static_cast<int>(entry.leases.size());
    }
    for (auto& [key, entry] : run.entries) {
      const bool held = !entry.leases.empty();
      const Rank rank(held, leases, used, entry.listed);
      if ((best != nullptr && rank >= best_rank) || entry.finished || IsGivenUp(run, entry) ||
          (held && (entry.leases.contains(agent.id()) || !Lags(run, entry, now))) ||
          !CanRun(agent, entry.task.spec())) {
        continue;
      }
      best = &entry;
      best_rank = rank;
    }
  }
  if (best == nullptr || (busy && best->lost >= kSuspectLosses)) return std::nullopt;
  served = std::get<2>(best_rank);
  Grant(*best, agent, now);
  return best->task;
}

bool LeaseTable::Renew(const v1::Agent& agent, const v1::TaskId& task, absl::Time now) {
  Entry* entry = Find(task);
  if (entry == nullptr || entry->finished) return false;
  Grant(*entry, agent, now);
  return true;
}

void LeaseTable::Finish(const std::string& agent_id, const v1::TaskId& task,
                        const std::string& error, absl::Time now) {
  Entry* entry = Find(task);
  if (entry == nullptr) return;
  Run& run = runs_.at(task.run_id());
  if (error.empty()) {
    entry->finished = now;
    if (const auto lease = entry->leases.find(agent_id); lease != entry->leases.end()) {
      absl::Duration& usual = run.usual[entry->task.spec().kind()];
      usual = std::max(usual * 0.9, now - lease->second.start);
    }
  } else {
    ++entry->failures;
    entry->last_error = error;
  }
  EndLeases(run, *entry, /*lost=*/false, now,
            [&](const std::string& id, const Lease&) { return id == agent_id || error.empty(); });
}

void LeaseTable::HandBack(const std::string& agent_id, absl::Time now) {
  EndAllLeases(false, now, [&](const std::string& id, const Lease&) { return id == agent_id; });
}

void LeaseTable::Lose(const std::string& agent_id, absl::Time now) {
  EndAllLeases(true, now, [&](const std::string& id, const Lease&) { return id == agent_id; });
}

std::vector<LeaseTable::GivenUp> LeaseTable::TasksGivenUp(const std::string& run_id,
                                                          absl::Time now) {
  Expire(now);
  std::vector<GivenUp> tasks;
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return tasks;
  for (const auto& [key, entry] : run->second.entries) {
    if (entry.finished || !IsGivenUp(run->second, entry)) continue;
    tasks.push_back(
        {entry.task.id(),
         absl::StrCat(entry.task.spec().kind(), " in stage ", entry.task.id().stage(), " failed ",
                      entry.failures + entry.lost, " times: ", entry.last_error)});
  }
  return tasks;
}

std::vector<v1::TaskStatus> LeaseTable::Describe(const std::string& run_id, absl::Time now) const {
  std::vector<v1::TaskStatus> tasks;
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return tasks;
  for (const auto& [key, entry] : run->second.entries) {
    if (entry.finished) continue;
    v1::TaskStatus& task = tasks.emplace_back();
    task.set_trial(entry.task.id().trial());
    task.set_stage(entry.task.id().stage());
    task.set_index(entry.task.id().index());
    task.set_kind(entry.task.spec().kind());
    task.set_attempts(entry.attempts);
    task.set_last_error(entry.last_error);
    absl::Time since = entry.leases.empty() ? entry.listed : now;
    for (const auto& [agent_id, lease] : entry.leases) {
      task.add_holders(lease.agent_name);
      since = std::min(since, lease.start);
    }
    task.set_age_seconds(absl::ToDoubleSeconds(now - since));
  }
  return tasks;
}

std::vector<v1::TaskSpec> LeaseTable::Unfinished(const std::string& run_id) const {
  std::vector<v1::TaskSpec> specs;
  if (const auto run = runs_.find(run_id); run != runs_.end()) {
    for (const auto& [key, entry] : run->second.entries) {
      if (!entry.finished) specs.push_back(entry.task.spec());
    }
  }
  return specs;
}

int LeaseTable::CountHeld(const std::string& agent_id) const {
  int count = 0;
  for (const auto& [run_id, run] : runs_) {
    for (const auto& [key, entry] : run.entries) count += entry.leases.contains(agent_id) ? 1 : 0;
  }
  return count;
}

LeaseTable::TaskKey LeaseTable::KeyOf(const v1::TaskId& id) {
  return {id.trial(), id.stage(), id.index(), id.digest(), id.run_uid()};
}

bool LeaseTable::IsGivenUp(const Run& run, const Entry& entry) {
  return entry.failures >= run.limits.max_failures() || entry.lost >= run.limits.max_lost_leases();
}

bool LeaseTable::Lags(const Run& run, const Entry& entry, absl::Time now) {
  const auto usual = run.usual.find(entry.task.spec().kind());
  return entry.leases.size() == 1 && usual != run.usual.end() &&
         now - entry.leases.begin()->second.start > kLagFactor * usual->second + kLeastLag;
}

void LeaseTable::Expire(absl::Time now) {
  EndAllLeases(true, now,
               [&](const std::string&, const Lease& lease) { return lease.expiry < now; });
}

LeaseTable::Entry* LeaseTable::Find(const v1::TaskId& id) {
  const auto run = runs_.find(id.run_id());
  if (run == runs_.end()) return nullptr;
  const auto entry = run->second.entries.find(KeyOf(id));
  return entry == run->second.entries.end() ? nullptr : &entry->second;
}

void LeaseTable::Grant(Entry& entry, const v1::Agent& agent, absl::Time now) const {
  const auto [lease, added] = entry.leases.emplace(agent.id(), Lease{agent.name(), now});
  lease->second.expiry = now + lease_time_;
  if (added) ++entry.attempts;
}

}  // namespace agon
