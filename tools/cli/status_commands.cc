// runs, status and workers.

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/connection.h"
#include "client/following.h"
#include "client/run_queries.h"
#include "schedule/task_matching.h"
#include "store/local_store.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct ListArgs {
  bool json = false;
};

struct StatusArgs {
  std::string run;
  bool tasks = false;
  bool json = false;
};

absl::Status Runs(const Globals& globals, const ListArgs& args) {
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> ids, RunIds(globals));
  Json json = Json::array();
  std::vector<std::vector<std::string>> rows = {{"RUN", "METHOD", "STATE", "PROGRESS"}};
  absl::Status refusal;
  for (const std::string& id : ids) {
    const absl::StatusOr<v1::RunStatus> found = StatusOf(globals, id);
    v1::RunStatus status = found.value_or(v1::RunStatus());
    if (!found.ok()) {
      // Nothing is known of a run that may not be read, not even that it has failed.
      const bool denied = absl::IsPermissionDenied(found.status());
      if (denied) refusal.Update(found.status());
      status.set_run_id(id);
      status.set_state(denied ? "unreadable" : "failed");
      status.set_reason(ToUtf8(found.status().message()));
    }
    json.push_back(ToJson(status));
    rows.push_back({id, status.method(), status.state(),
                    found.ok() ? DescribeProgress(status) : status.reason()});
  }
  args.json ? PrintJson(json) : PrintTable(rows);
  return refusal;
}

void PrintStatus(const v1::RunStatus& status) {
  const auto line = [](std::string_view label, const std::string& text) {
    if (!text.empty()) std::cout << absl::StrFormat("%-18s%s\n", label, text);
  };
  line("run", status.run_id());
  line("method", status.method());
  line("state", status.state());
  line("reason", status.reason());
  line("progress", status.total() > 0 ? DescribeProgress(status) : "");
  for (const v1::TrialStatus& trial : status.trials()) {
    line(absl::StrCat("seed ", trial.seed()),
         absl::StrCat("stage ", trial.stage(), " after ",
                      DescribeDuration(absl::Seconds(trial.seconds())),
                      trial.summary().empty() ? "" : "; ", trial.summary()));
    line("  failed", trial.failure());
  }
  for (const std::string& text : status.waiting_for()) line("waiting for", text);
  for (const std::string& text : status.warnings()) line("warning", text);
  for (const std::string& text : status.not_reproducible()) line("not reproducible", text);
}

void PrintTasks(const v1::RunStatus& status) {
  std::vector<std::vector<std::string>> rows = {
      {"TRIAL", "STAGE", "TASK", "KIND", "HOLDER", "AGE", "ATTEMPTS", "LAST ERROR"}};
  for (const v1::TaskStatus& task : status.tasks()) {
    rows.push_back({absl::StrCat(task.trial()), absl::StrCat(task.stage()),
                    absl::StrCat(task.index()), task.kind(),
                    task.holders().empty() ? "-" : absl::StrJoin(task.holders(), ","),
                    DescribeDuration(absl::Seconds(task.age_seconds())),
                    absl::StrCat(task.attempts()), task.last_error()});
  }
  std::cout << '\n';
  PrintTable(rows);
}

absl::Status ShowStatus(const Globals& globals, const StatusArgs& args) {
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, StatusOf(globals, args.run));
  if (args.json) {
    PrintJson(ToJson(status));
    return absl::OkStatus();
  }
  PrintStatus(status);
  if (args.tasks) PrintTasks(status);
  return absl::OkStatus();
}

std::string DescribeHealth(const v1::ListAgentsResponse::Entry& entry) {
  if (entry.errors_in_a_row() == 0) return "ok";
  return absl::StrCat("failing, ", entry.errors_in_a_row(), " in a row: ", entry.last_error());
}

absl::Status Workers(const Globals& globals, const ListArgs& args) {
  Json json = Json::array();
  std::vector<std::vector<std::string>> rows = {
      {"NAME", "ROLE", "HOST", "BUSY", "DEVICES", "BUILD", "RUN", "HEALTH"}};
  AGON_ASSIGN_OR_RETURN(const std::vector<RunPlace> clusters, Clusters(globals));
  for (const RunPlace& place : clusters) {
    AGON_ASSIGN_OR_RETURN(const auto connection, Connect(place, Access::kRead));
    AGON_ASSIGN_OR_RETURN(const v1::ListAgentsResponse listing, connection->Agents());
    for (const auto& entry : listing.agents()) {
      const v1::Agent& agent = entry.agent();
      const std::string role(RoleName(agent.role()));
      json.push_back(ToJson(agent));
      json.back().update({{"role", role},
                          {"tasks", entry.tasks()},
                          {"run_id", place.run_id},
                          {"errors_in_a_row", entry.errors_in_a_row()},
                          {"last_error", entry.last_error()}});
      rows.push_back({agent.name(), role, agent.host(),
                      absl::StrCat(entry.tasks(), "/", agent.slots()),
                      absl::StrJoin(agent.devices(), ","), agent.build(),
                      place.local() ? place.run_id : "any", DescribeHealth(entry)});
    }
  }
  args.json ? PrintJson(json) : PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace

void AddStatusCommands(Cli& cli) {
  auto [runs, runs_args] = cli.Add("runs", "List runs", Runs);
  runs.Flag("--json", runs_args.json, kJsonHelp);

  auto [status, args] =
      cli.Add("status", "Show a run's progress, and what it waits for", ShowStatus);
  status.Text("RUN", args.run, kRunHelp);
  status.Flag("--tasks", args.tasks, "List the unfinished tasks");
  status.Flag("--json", args.json, kJsonHelp);

  auto [workers, workers_args] = cli.Add("workers", "List workers and learners", Workers);
  workers.Flag("--json", workers_args.json, kJsonHelp);
}

}  // namespace agon
