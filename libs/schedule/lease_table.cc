#include "schedule/lease_table.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "schedule/task_matching.h"

namespace agon {
namespace {

// A task lags once it has taken this many times the usual for its kind, plus kLeastLag.
constexpr int kLagFactor = 4;
constexpr absl::Duration kLeastLag = absl::Seconds(20);

// A task that has lost this many leases may be killing its process, and so runs alone.
constexpr int kSuspectLosses = 2;
// An agent waits this long to try a task again, so that others have time to join.
constexpr absl::Duration kRetryDelay = absl::Seconds(2);
// After this many errors, a task is at fault unless a trusted agent has yet to try it.
constexpr int kErrorsBeyondDoubt = 20;

constexpr absl::Duration kSweepInterval = absl::Milliseconds(100);

}  // namespace

template <typename Predicate>
void LeaseTable::EndLeases(Entry& entry, bool lost, absl::Time now, const Predicate& ends) {
  const v1::Role role = entry.task.spec().role();
  std::erase_if(entry.leases, [&](const auto& held) {
    const auto& [agent_id, lease] = held;
    if (!ends(agent_id, lease)) return false;
    entry.run->used[role] += now - lease.start;
    --entry.run->leases[role];
    std::set<Entry*>& of_agent = held_[agent_id];
    of_agent.erase(&entry);
    if (of_agent.empty()) held_.erase(agent_id);
    if (lost) {
      ++entry.lost;
      entry.tried.insert(lease.agent_name);
      entry.last_error = OnOneLine(lease.agent_name) + " died or fell silent while holding it";
    }
    return true;
  });
  Refile(entry, now);
}

void LeaseTable::SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                          const v1::TaskLimits& limits, absl::Time as_of) {
  Run& run = runs_[run_id];
  run.limits = limits;
  // Nodes move between the maps, so the indexes' pointers stay good.
  std::map<TaskKey, Entry> gone = std::exchange(run.entries, {});
  for (const v1::Task& task : tasks) {
    const TaskKey key = KeyOf(task.id());
    run.entries.insert(gone.extract(key));
    const auto [place, added] = run.entries.try_emplace(key);
    Entry& entry = place->second;
    if (added) {
      const v1::TaskSpec& spec = task.spec();
      entry = {.task = task,
               .listed = as_of,
               .order = ++listed_,
               .run = &run,
               .offers = &run.offers[{spec.role(), spec.kind(), spec.rules(), spec.device()}]};
    }
    // The store was read after the task was reported, and has no result after all.
    if (entry.finished && *entry.finished < as_of) entry.finished.reset();
    Refile(entry, as_of);
  }
  for (auto& [key, entry] : gone) Retire(entry, as_of);
}

void LeaseTable::RemoveRun(const std::string& run_id) {
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return;
  for (auto& [key, entry] : run->second.entries) Retire(entry, entry.listed);
  runs_.erase(run);
}

std::vector<std::string> LeaseTable::Runs() const {
  std::vector<std::string> ids;
  ids.reserve(runs_.size());
  for (const auto& [run_id, run] : runs_) ids.push_back(run_id);
  return ids;
}

std::optional<v1::Task> LeaseTable::Acquire(const v1::Agent& agent, absl::Time now) {
  if (!v1::Role_IsValid(agent.role())) return std::nullopt;
  health_.NoteAlive(agent, now);
  Sweep(now);
  const auto suspect = [](const Entry* entry) { return entry->lost >= kSuspectLosses; };
  const auto held = held_.find(agent.id());
  const bool busy = held != held_.end();
  if (busy && std::ranges::any_of(held->second, suspect)) return std::nullopt;

  // The lowest is served first.
  struct Rank {
    bool held_already = false;
    int leases_of_run = 0;
    absl::Duration use_of_run;
    absl::Time listed;
    int64_t order = 0;

    auto operator<=>(const Rank&) const = default;
  };
  Rank best_rank;
  Entry* best = nullptr;
  absl::Duration& served = served_[agent.role()];
  for (auto& [run_id, run] : runs_) {
    absl::Duration& used = run.used[agent.role()];
    used = std::max(used, served);
    for (const auto& [needs, offers] : run.offers) {
      Entry* entry = FirstOffer(offers, agent, now);
      if (entry == nullptr) continue;
      const Rank rank{!entry->leases.empty(), run.leases[agent.role()], used, entry->listed,
                      entry->order};
      if (best != nullptr && rank >= best_rank) continue;
      best = entry;
      best_rank = rank;
    }
  }
  if (best == nullptr || (busy && suspect(best))) return std::nullopt;
  served = best_rank.use_of_run;
  Grant(*best, agent, now);
  return best->task;
}

bool LeaseTable::Renew(const v1::Agent& agent, const v1::TaskId& task, absl::Time now) {
  health_.NoteAlive(agent, now);
  Entry* entry = Find(task);
  if (entry == nullptr || entry->finished) return false;
  Grant(*entry, agent, now);
  return true;
}

bool LeaseTable::Finish(const std::string& agent_id, const v1::TaskId& task,
                        const std::string& error, absl::Time now) {
  Entry* entry = Find(task);
  if (entry != nullptr && !error.empty()) NoteError(*entry, agent_id, error, now);
  // Even a sick agent may manage a report, which makes light of its own errors.
  const bool did_real_work = entry != nullptr && entry->task.spec().kind() != kReportTask;
  if (did_real_work || !error.empty()) health_.NoteOutcome(agent_id, error);
  if (entry == nullptr) return true;
  Run& run = *entry->run;
  if (error.empty()) {
    entry->finished = now;
    if (const auto lease = entry->leases.find(agent_id); lease != entry->leases.end()) {
      absl::Duration& usual = run.usual[entry->task.spec().kind()];
      usual = std::max(usual * 0.9, now - lease->second.start);
    }
  }
  EndLeases(*entry, /*lost=*/false, now,
            [&](const std::string& id, const Lease&) { return id == agent_id || error.empty(); });
  // A learner's result may let the next stage begin early.
  if (!error.empty() || entry->task.spec().role() == v1::ROLE_LEARNER) return true;
  // Tasks tend to end in order, so one that is unfinished is soon found from the back.
  const std::ranges::subrange of_stage(run.entries.lower_bound({task.trial(), task.stage()}),
                                       run.entries.lower_bound({task.trial(), task.stage() + 1}));
  return std::ranges::all_of(std::views::reverse(of_stage),
                             [](const auto& other) { return other.second.finished.has_value(); });
}

void LeaseTable::GiveUp(const v1::TaskId& task, const std::string& reason, absl::Time now) {
  Entry* entry = Find(task);
  if (entry == nullptr) return;
  entry->hopeless = true;
  entry->last_error = reason;
  Refile(*entry, now);
}

void LeaseTable::HandBack(const std::string& agent_id, absl::Time now) {
  EndLeasesOf(agent_id, /*lost=*/false, now);
}

void LeaseTable::Lose(const std::string& agent_id, absl::Time now) {
  EndLeasesOf(agent_id, /*lost=*/true, now);
}

std::vector<LeaseTable::GivenUp> LeaseTable::TasksGivenUp(const std::string& run_id,
                                                          absl::Time now) {
  Sweep(now);
  std::vector<GivenUp> tasks;
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return tasks;
  for (const auto& [key, entry] : run->second.entries) {
    if (entry.finished || !IsGivenUp(entry)) continue;
    const std::string how_often =
        entry.hopeless ? "" : absl::StrCat(" ", entry.errors + entry.lost, " times");
    tasks.push_back({entry.task.id(),
                     absl::StrCat(entry.task.spec().kind(), " in stage ", entry.task.id().stage(),
                                  " failed", how_often, ": ", entry.last_error)});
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
    std::set<const Offers*> seen;
    for (const auto& [key, entry] : run->second.entries) {
      if (!entry.finished && seen.insert(entry.offers).second) specs.push_back(entry.task.spec());
    }
  }
  return specs;
}

int LeaseTable::CountHeld(const std::string& agent_id) const {
  const auto held = held_.find(agent_id);
  return held == held_.end() ? 0 : static_cast<int>(held->second.size());
}

LeaseTable::Counts LeaseTable::Count(v1::Role role) const {
  Counts counts;
  for (const auto& [run_id, run] : runs_) {
    counts.leases += run.leases[role];
    for (const auto& [needs, offers] : run.offers) {
      if (std::get<0>(needs) != role) continue;
      counts.waiting += std::distance(offers.begin(), offers.lower_bound({true, 0}));
    }
  }
  return counts;
}

LeaseTable::TaskKey LeaseTable::KeyOf(const v1::TaskId& id) {
  return {id.trial(), id.stage(), id.index(), id.digest(), id.run_uid()};
}

bool LeaseTable::IsGivenUp(const Entry& entry) {
  const v1::TaskLimits& limits = entry.run->limits;
  return entry.hopeless || entry.counted_errors >= limits.max_failures() ||
         entry.lost >= limits.max_lost_leases();
}

bool LeaseTable::Lags(const Entry& entry, absl::Time now) {
  const auto usual = entry.run->usual.find(entry.task.spec().kind());
  return entry.leases.size() == 1 && usual != entry.run->usual.end() &&
         now - entry.leases.begin()->second.start > kLagFactor * usual->second + kLeastLag;
}

bool LeaseTable::MayTake(const Entry& entry, const v1::Agent& agent, absl::Time now) const {
  if (entry.leases.contains(agent.id())) return false;
  if (!entry.tried.contains(agent.name())) return true;
  return now - entry.last_error_time >= kRetryDelay &&
         !health_.HasUntried(entry.task.spec(), entry.tried);
}

void LeaseTable::NoteError(Entry& entry, const std::string& agent_id, const std::string& error,
                           absl::Time now) const {
  const AgentHealth::Record* record = health_.Find(agent_id);
  if (record != nullptr) entry.tried.insert(record->agent.name());
  entry.last_error = error;
  entry.last_error_time = now;
  const bool beyond_doubt = ++entry.errors >= kErrorsBeyondDoubt;
  if (record == nullptr || record->trusted ||
      !health_.HasUntried(entry.task.spec(), entry.tried, /*trusted_only=*/beyond_doubt)) {
    ++entry.counted_errors;
  }
}

LeaseTable::Entry* LeaseTable::FirstOffer(const Offers& offers, const v1::Agent& agent,
                                          absl::Time now) const {
  if (offers.empty() || !CanRun(agent, offers.begin()->second->task.spec())) return nullptr;
  for (const auto& [rank, entry] : offers) {
    if (MayTake(*entry, agent, now)) return entry;
  }
  return nullptr;
}

void LeaseTable::Withdraw(Entry& entry) {
  for (const bool held : {false, true}) entry.offers->erase({held, entry.order});
}

void LeaseTable::Refile(Entry& entry, absl::Time now) {
  Withdraw(entry);
  const bool held = !entry.leases.empty();
  if (entry.finished || IsGivenUp(entry) || (held && !Lags(entry, now))) return;
  entry.offers->emplace(std::pair(held, entry.order), &entry);
}

void LeaseTable::EndLeasesOf(const std::string& agent_id, bool lost, absl::Time now) {
  health_.Forget(agent_id);
  while (held_.contains(agent_id)) {
    EndLeases(**held_[agent_id].begin(), lost, now,
              [&](const std::string& id, const Lease&) { return id == agent_id; });
  }
}

void LeaseTable::Retire(Entry& entry, absl::Time now) {
  EndLeases(entry, /*lost=*/false, now, [](const auto&...) { return true; });
  Withdraw(entry);
}

void LeaseTable::Sweep(absl::Time now) {
  if (now < next_sweep_) return;
  next_sweep_ = now + kSweepInterval;
  health_.ForgetSilentSince(now - lease_time_);
  for (auto& [run_id, run] : runs_) {
    for (auto& [key, entry] : run.entries) {
      if (entry.leases.empty()) continue;
      EndLeases(entry, /*lost=*/true, now,
                [&](const std::string&, const Lease& lease) { return lease.expiry < now; });
    }
  }
}

LeaseTable::Entry* LeaseTable::Find(const v1::TaskId& id) {
  const auto run = runs_.find(id.run_id());
  if (run == runs_.end()) return nullptr;
  const auto entry = run->second.entries.find(KeyOf(id));
  return entry == run->second.entries.end() ? nullptr : &entry->second;
}

void LeaseTable::Grant(Entry& entry, const v1::Agent& agent, absl::Time now) {
  const auto [lease, added] = entry.leases.emplace(agent.id(), Lease{agent.name(), now});
  lease->second.expiry = now + lease_time_;
  if (!added) return;
  ++entry.attempts;
  ++entry.run->leases[entry.task.spec().role()];
  held_[agent.id()].insert(&entry);
  Refile(entry, now);
}

}  // namespace agon
