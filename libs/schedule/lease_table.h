#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "agon/v1/config.pb.h"
#include "agon/v1/coordinator.pb.h"
#include "schedule/agent_health.h"

namespace agon {

// Tracks which agent holds which task. Time is a parameter, so tests need no clock. A task may be
// run twice without harm, so nothing here needs to outlive the process. Not thread-safe.
//
// The tasks on offer and the leases of each agent are indexed, so that an agent's calls take no
// longer in a large cluster.
class LeaseTable {
 public:
  struct GivenUp {
    v1::TaskId task;
    std::string reason;
  };

  struct Counts {
    int64_t leases = 0;
    int64_t waiting = 0;
  };

  explicit LeaseTable(absl::Duration lease_time) : lease_time_(lease_time) {}
  LeaseTable(const LeaseTable&) = delete;
  LeaseTable& operator=(const LeaseTable&) = delete;

  // Sets a run's unfinished tasks, as the store listed them at `as_of`. Those that stay keep their
  // leases and their counts.
  void SetTasks(const std::string& run_id, const std::vector<v1::Task>& tasks,
                const v1::TaskLimits& limits, absl::Time as_of);
  void RemoveRun(const std::string& run_id);
  std::vector<std::string> Runs() const;

  // The oldest free task that `agent` can run, from the run that has had the least of its role's
  // time. With no free task, a second lease on one that lags far behind others of its kind.
  // A task that keeps losing leases gets an agent to itself, so that it takes no other task down.
  // One that an agent has failed or lost goes to those that have not, for as long as there are any.
  std::optional<v1::Task> Acquire(const v1::Agent& agent, absl::Time now);

  // Extends the agent's lease, or grants it if the table had forgotten. False if the task's result
  // is no longer wanted.
  bool Renew(const v1::Agent& agent, const v1::TaskId& task, absl::Time now);

  // An empty `error` means that the result is in the store. An error counts against the task unless
  // it may well be the agent's. False if the task's stage is known to go on as before.
  bool Finish(const std::string& agent_id, const v1::TaskId& task, const std::string& error,
              absl::Time now);

  // Gives a task up at once.
  void GiveUp(const v1::TaskId& task, const std::string& reason, absl::Time now);

  // Ends all of an agent's leases. Those that are lost count against their tasks; those that are
  // handed back do not.
  void HandBack(const std::string& agent_id, absl::Time now);
  void Lose(const std::string& agent_id, absl::Time now);

  // The run's tasks that have passed a limit. They are leased no more.
  std::vector<GivenUp> TasksGivenUp(const std::string& run_id, absl::Time now);

  std::vector<v1::TaskStatus> Describe(const std::string& run_id, absl::Time now) const;
  // One of the unfinished tasks for each thing that they need of an agent.
  std::vector<v1::TaskSpec> Unfinished(const std::string& run_id) const;
  int CountHeld(const std::string& agent_id) const;
  Counts Count(v1::Role role) const;
  const AgentHealth& health() const { return health_; }

 private:
  struct Lease {
    std::string agent_name;
    absl::Time start;
    absl::Time expiry;
  };

  struct Entry;
  struct Run;

  struct TaskKey {
    int trial = 0;
    int64_t stage = 0;
    int index = 0;
    std::string digest;
    std::string run_uid;

    auto operator<=>(const TaskKey&) const = default;
  };
  // Role, kind, rules and device: all that decides whether an agent can run a task.
  using Needs = std::tuple<int, std::string, std::string, std::string>;
  // By whether they are held already, and then by age.
  using Offers = std::map<std::pair<bool, int64_t>, Entry*>;
  template <typename T>
  using PerRole = std::array<T, v1::Role_ARRAYSIZE>;

  struct Entry {
    v1::Task task;
    absl::Time listed;
    int64_t order = 0;
    Run* run = nullptr;
    Offers* offers = nullptr;             // Where it is while it can be leased.
    std::map<std::string, Lease> leases;  // By agent id.
    std::optional<absl::Time> finished;
    int attempts = 0;
    int errors = 0;
    int counted_errors = 0;
    int lost = 0;
    bool hopeless = false;
    // The names of the agents that have failed or lost it.
    std::set<std::string> tried;
    absl::Time last_error_time = absl::InfinitePast();
    std::string last_error;
  };

  struct Run {
    std::map<TaskKey, Entry> entries;
    std::map<Needs, Offers> offers;
    v1::TaskLimits limits;
    PerRole<int> leases{};
    PerRole<absl::Duration> used{};  // By leases that have ended.
    // By kind: near the longest of the recent durations.
    std::map<std::string, absl::Duration> usual;
  };

  static TaskKey KeyOf(const v1::TaskId& id);
  static bool IsGivenUp(const Entry& entry);
  static bool Lags(const Entry& entry, absl::Time now);
  bool MayTake(const Entry& entry, const v1::Agent& agent, absl::Time now) const;
  Entry* FirstOffer(const Offers& offers, const v1::Agent& agent, absl::Time now) const;
  void NoteError(Entry& entry, const std::string& agent_id, const std::string& error,
                 absl::Time now) const;
  static void Withdraw(Entry& entry);
  // Puts the entry on offer, or takes it off. Call it after every change.
  static void Refile(Entry& entry, absl::Time now);
  // Ends the entry's leases for which `ends` is true.
  template <typename Predicate>
  void EndLeases(Entry& entry, bool lost, absl::Time now, const Predicate& ends);
  void EndLeasesOf(const std::string& agent_id, bool lost, absl::Time now);
  // Removes the entry from the indexes.
  void Retire(Entry& entry, absl::Time now);

  // Ends the leases that have expired, and offers the tasks that lag.
  void Sweep(absl::Time now);
  Entry* Find(const v1::TaskId& id);
  void Grant(Entry& entry, const v1::Agent& agent, absl::Time now);

  const absl::Duration lease_time_;
  AgentHealth health_;
  std::map<std::string, Run> runs_;
  std::map<std::string, std::set<Entry*>> held_;  // By agent id. No set is empty.
  int64_t listed_ = 0;
  absl::Time next_sweep_ = absl::InfinitePast();
  // The use of the run that was last served. No run falls behind it, so one that is new, or has had
  // nothing to do, cannot save up time and then starve the others.
  PerRole<absl::Duration> served_{};
};

}  // namespace agon
