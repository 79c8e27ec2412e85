#include "services/coordinator/stage_commits.h"

#include <algorithm>
#include <cmath>

#include "base/sha256.h"
#include "base/text.h"
#include "report/tensorboard.h"
#include "schedule/run_admin.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

// Of metrics.jsonl's rows and of result.json.
constexpr int kViewFormatVersion = 1;
constexpr int kMaxPlatforms = 4;

using Timings = google::protobuf::Map<std::string, v1::Timing>;

double Milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

void AddTiming(const v1::TaskResult& result, v1::Timing& timing) {
  timing.set_tasks(timing.tasks() + 1);
  timing.set_wall_seconds(timing.wall_seconds() + result.wall_seconds());
  timing.set_cpu_seconds(timing.cpu_seconds() + result.cpu_seconds());
}

Json TimingsToJson(const Timings& timings) {
  Json json = Json::object();
  for (const auto& [kind, timing] :
       std::map<std::string, v1::Timing>(timings.begin(), timings.end())) {
    json[kind] = {{"tasks", timing.tasks()},
                  {"wall_seconds", Milliseconds(timing.wall_seconds())},
                  {"cpu_seconds", Milliseconds(timing.cpu_seconds())}};
  }
  return json;
}

Json SecondsToJson(const std::map<std::string, double>& seconds) {
  Json json = Json::object();
  for (const auto& [activity, spent] : seconds) json[activity] = Milliseconds(spent);
  return json;
}

void NotePlatform(v1::Role role, const std::string& platform, v1::TrialRecord& trial) {
  auto& seen = role == v1::ROLE_LEARNER ? *trial.mutable_learner_platforms()
                                        : *trial.mutable_worker_platforms();
  if (seen.size() < kMaxPlatforms && std::ranges::find(seen, platform) == seen.end()) {
    *seen.Add() = platform;
  }
}

std::vector<v1::TaskResult> ResultsOf(const v1::GetResultsResponse& response) {
  return {response.results().begin(), response.results().end()};
}

}  // namespace

std::vector<v1::Task> StageCommits::Identify(const v1::TrialRecord& trial,
                                             std::vector<v1::TaskSpec> specs) const {
  std::vector<v1::Task> tasks(specs.size());
  for (int index = 0; index < std::ssize(specs); ++index) {
    v1::TaskSpec& spec = *tasks[index].mutable_spec() = std::move(specs[index]);
    spec.set_rules(run_.rules());
    if (spec.role() == v1::ROLE_LEARNER) {
      spec.set_device(run_.config().device());
      spec.set_threads(run_.config().learner_threads());
    }
    v1::TaskId& id = *tasks[index].mutable_id();
    id.set_run_id(run_id_);
    id.set_run_uid(run_.uid());
    id.set_trial(trial.index());
    id.set_stage(trial.stage());
    id.set_index(index);
    id.set_digest(Sha256::Of(spec.SerializeAsString()).substr(0, 16));
  }
  return tasks;
}

std::vector<v1::Task> StageCommits::IdentifyEarly(v1::TrialRecord trial,
                                                  std::vector<v1::TaskSpec> specs) const {
  trial.set_stage(trial.stage() + 1);
  std::vector<v1::Task> tasks = Identify(trial, std::move(specs));
  std::erase_if(tasks, [](const v1::Task& task) { return task.spec().kind().empty(); });
  return tasks;
}

std::optional<v1::CommitStageRequest> StageCommits::OpenEarly(
    v1::TrialRecord trial, std::span<const v1::Task> tasks) const {
  std::vector<std::string> digests(tasks.empty() ? 0 : tasks.back().id().index() + 1);
  for (const v1::Task& task : tasks) digests[task.id().index()] = task.id().digest();
  if (std::ranges::equal(digests, trial.early_tasks())) return std::nullopt;
  trial.mutable_early_tasks()->Assign(digests.begin(), digests.end());
  return Commit(std::move(trial));
}

v1::CommitStageRequest StageCommits::Reopen(v1::TrialRecord trial,
                                            std::span<const v1::Task> tasks) const {
  trial.clear_open_tasks();
  trial.clear_early_tasks();
  for (const v1::Task& task : tasks) trial.add_open_tasks(task.id().digest());
  return Commit(std::move(trial));
}

absl::StatusOr<v1::CommitStageRequest> StageCommits::Close(v1::TrialRecord trial,
                                                           std::span<const v1::Task> tasks,
                                                           const v1::GetResultsResponse& results,
                                                           double seconds, absl::Time now) const {
  const Trial context{run_, trial.index()};
  AGON_ASSIGN_OR_RETURN(Transition next, plan_.Advance(context, trial.state(), ResultsOf(results)));
  AGON_ASSIGN_OR_RETURN(const Standing standing, plan_.Describe(context, next.state));
  AGON_ASSIGN_OR_RETURN(std::vector<v1::TaskSpec> specs, plan_.Tasks(context, next.state));

  Timings timings;
  for (int i = 0; i < results.results_size(); ++i) {
    const v1::TaskSpec& spec = tasks[i].spec();
    AddTiming(results.results(i), timings[spec.kind()]);
    AddTiming(results.results(i), (*trial.mutable_timings())[spec.kind()]);
    NotePlatform(spec.role(), results.results(i).platform(), trial);
  }
  for (const auto& [activity, spent] : next.timings)
    (*trial.mutable_activity_seconds())[activity] += spent;
  trial.set_games(trial.games() + results.games());
  trial.set_seconds(trial.seconds() + seconds);
  if (results.games() > 0 && seconds > 0) {
    trial.set_recent_games_per_second(static_cast<double>(results.games()) / seconds);
  }
  Json row = {{"format_version", kViewFormatVersion},
              {"seed", context.seed()},
              {"stage", trial.stage()},
              {"total_games", trial.games()}};
  row.update(next.metrics);
  row.update({{"warnings", standing.warnings},
              {"seconds", Milliseconds(seconds)},
              {"timings", TimingsToJson(timings)}});

  trial.set_stage(trial.stage() + 1);
  trial.set_state(std::move(next.state));
  trial.mutable_keep()->Assign(standing.keep.begin(), standing.keep.end());
  trial.set_first_needed_game(standing.first_needed_game);
  if (specs.size() > kLargeStage && trial.early_tasks().empty()) specs.clear();
  const std::vector<v1::Task> next_tasks = Identify(trial, std::move(specs));
  v1::CommitStageRequest request = Reopen(std::move(trial), next_tasks);
  *request.add_views() = AppendView(kMetricsView, Dump(row) + "\n");
  *request.add_views() = AppendView("tensorboard/" + context.folder() + "events.out.tfevents.agon",
                                    TensorBoardEvents(row, now));
  request.mutable_views()->Add(next.views.begin(), next.views.end());
  return request;
}

v1::CommitStageRequest StageCommits::Fail(v1::TrialRecord trial, std::string_view reason) const {
  if (trial.open_tasks_size() > kLargeStage) trial.clear_open_tasks();
  trial.clear_early_tasks();
  trial.set_failure(ToUtf8(reason));
  trial.set_failure_resumes(run_.resumes());
  return Commit(std::move(trial));
}

absl::StatusOr<v1::UpdateRunRequest> StageCommits::Finish(
    std::span<const v1::TrialRecord> trials, const v1::GetResultsResponse& closing) const {
  AGON_ASSIGN_OR_RETURN(const Json summary,
                        plan_.Summarize(run_, StatesOf(trials), ResultsOf(closing)));
  Json result = {{"format_version", kViewFormatVersion}, {"method", MethodName(run_.config())}};
  result.update(summary);
  std::map<std::string, double> totals;
  for (const v1::TrialRecord& trial : trials) {
    const std::map<std::string, double> own(trial.activity_seconds().begin(),
                                            trial.activity_seconds().end());
    for (const auto& [activity, spent] : own) totals[activity] += spent;
    result["trial_timings"].push_back({{"seed", Trial{run_, trial.index()}.seed()},
                                       {"seconds", Milliseconds(trial.seconds())},
                                       {"timings", SecondsToJson(own)},
                                       {"tasks", TimingsToJson(trial.timings())}});
  }
  result["timings"] = SecondsToJson(totals);
  v1::UpdateRunRequest request = NextRevision(run_id_, run_);
  request.mutable_run()->set_state(v1::RUN_STATE_FINISHED);
  *request.add_views() = ReplaceView(kResultView, Dump(result, 2) + "\n");
  return request;
}

v1::CommitStageRequest StageCommits::Commit(v1::TrialRecord trial) const {
  v1::CommitStageRequest request;
  request.set_run_id(run_id_);
  request.set_run_uid(run_.uid());
  request.set_run_revision(run_.revision());
  trial.set_revision(trial.revision() + 1);
  *request.mutable_trial() = std::move(trial);
  return request;
}

std::vector<std::string> StatesOf(std::span<const v1::TrialRecord> trials) {
  std::vector<std::string> states;
  for (const v1::TrialRecord& trial : trials) states.push_back(trial.state());
  return states;
}

}  // namespace agon
