#include "services/coordinator/run_driver.h"

#include <algorithm>

#include "base/retry.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "report/report_task.h"
#include "report/run_report.h"
#include "schedule/run_admin.h"
#include "schedule/run_status.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr int kMostDefaultThreads = 16;
// The pause between reports is at least this long, and this many times as long as the last took.
constexpr absl::Duration kReportInterval = absl::Seconds(30);
constexpr int kReportPatience = 200;
// Once a run's open tasks take this much memory, its other trials wait their turn. That is some ten
// thousand tasks.
constexpr size_t kOpenTaskBytes = 16 << 20;
constexpr size_t kOverheadPerTask = 1 << 10;

// Whether an error is the trial's own, and would come again.
bool IsLasting(const absl::Status& status) {
  return !status.ok() && !IsTransient(status) && !absl::IsAborted(status) &&
         !absl::IsUnauthenticated(status);
}

size_t MemoryOf(const v1::Task& task) { return task.spec().payload().size() + kOverheadPerTask; }

v1::TrialRecord RecordAt(const v1::GetRunResponse& snapshot, int index) {
  v1::TrialRecord record = TrialAt(snapshot, index).record();
  record.set_index(index);
  return record;
}

}  // namespace

absl::Status RunDriver::Reconcile() {
  const OnHang on_hang([this](const absl::Status& cause) {
    RunAdmin(store_, methods_).Fail(run_id_, cause.message()).IgnoreError();
  });
  while (true) {
    const absl::StatusOr<bool> wrote = CatchExceptions([&] { return Step(); });
    if (absl::IsAborted(wrote.status())) continue;
    if (!wrote.ok() || !*wrote) return wrote.status();
  }
}

absl::StatusOr<bool> RunDriver::Step() {
  const absl::Time as_of = SteadyNow();
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store_.GetRun(run_id_));
  const v1::RunRecord& run = snapshot.run();
  if (run.state() != v1::RUN_STATE_RUNNING) {
    dispatcher_.RemoveRun(run_id_);
    stage_starts_.clear();
    return false;
  }
  // Agents keep their tasks, and commit them when there is room.
  if (!snapshot.blocked().empty()) return false;

  const absl::StatusOr<const Method*> method = methods_.For(run);
  if (!method.ok()) {
    // The run is not at fault, and another build's coordinator may be driving it.
    dispatcher_.RemoveRun(run_id_);
    return method.status();
  }
  if (run.config().device() == "auto" || !run.config().has_learner_threads()) {
    dispatcher_.SetTasks(run_id_, {}, run.config().tasks(), as_of);
    return SettleLearner(run);
  }

  const Plan& plan = (*method)->plan();
  Pass pass{snapshot, plan, StageCommits(run_id_, run, plan), dispatcher_.TasksGivenUp(run_id_)};
  const auto attempt = [&](const v1::TrialRecord& trial, const auto& step) {
    if (HasFailed(run, trial)) return absl::OkStatus();
    const absl::Status status = CatchExceptions(step);
    return IsLasting(status) ? Commit(pass.commits.Fail(trial, status.message()), pass) : status;
  };
  std::vector<v1::TrialRecord> trials;
  std::string failure;
  for (int index = 0; index < run.config().num_runs(); ++index) {
    const v1::TrialRecord& trial = trials.emplace_back(RecordAt(snapshot, index));

    if (failure.empty() && HasFailed(run, trial)) {
      failure = absl::StrCat("seed ", Trial{run, index}.seed(), ": ", trial.failure());
    }
  }
  for (const v1::TrialRecord* trial : ByPriority(trials)) {
    if (pass.open_bytes >= kOpenTaskBytes && !stage_starts_.contains(trial->index())) break;
    AGON_RETURN_IF_ERROR(attempt(*trial, [&] { return StepTrial(*trial, pass); }));
  }
  if (!pass.wrote && pass.open.empty()) {
    const v1::TrialRecord closing = RecordAt(snapshot, run.config().num_runs());
    if (failure.empty() && HasFailed(run, closing)) failure = "closing: " + closing.failure();
    if (!failure.empty()) {
      AGON_RETURN_IF_ERROR(FailRun(run, failure));
      return true;
    }
    AGON_RETURN_IF_ERROR(attempt(closing, [&] { return StepClosing(trials, pass); }));
  }
  if (!pass.wrote) dispatcher_.SetTasks(run_id_, pass.open, run.config().tasks(), as_of);
  return pass.wrote;
}

// Training's results depend on the device and the thread count, so both go into the config.
absl::StatusOr<bool> RunDriver::SettleLearner(v1::RunRecord run) {
  v1::Config& config = *run.mutable_config();
  const std::optional<v1::Agent> learner = dispatcher_.FindLearner(config.device());
  if (!learner) {
    dispatcher_.AwaitLearner(run_id_);
    return false;
  }
  if (config.device() == "auto") config.set_device(ChooseDevice(*learner, "cuda") ? "cuda" : "cpu");
  if (!config.has_learner_threads()) {
    config.set_learner_threads(std::clamp(learner->cores() / 2, 1, kMostDefaultThreads));
  }
  spdlog::info("{} trains on {} with {} threads", run_id_, config.device(),
               config.learner_threads());
  AGON_RETURN_IF_ERROR(store_.UpdateRun(NextRevision(run_id_, std::move(run))).status());
  return true;
}

std::vector<const v1::TrialRecord*> RunDriver::ByPriority(
    std::span<const v1::TrialRecord> trials) const {
  std::vector<const v1::TrialRecord*> order;
  for (const v1::TrialRecord& trial : trials) order.push_back(&trial);
  // A stage keeps its room to its end. After that, the trial that is furthest behind goes first.
  std::ranges::stable_sort(order, {}, [&](const v1::TrialRecord* trial) {
    return std::tuple(!stage_starts_.contains(trial->index()),
                      trial->open_tasks_size() <= kLargeStage, trial->stage());
  });
  return order;
}

absl::Status RunDriver::StepTrial(const v1::TrialRecord& trial, Pass& pass) {
  AGON_ASSIGN_OR_RETURN(std::vector<v1::TaskSpec> specs,
                        pass.plan.Tasks({pass.snapshot.run(), trial.index()}, trial.state()));
  if (Reports(trial, specs.size())) specs.push_back(LiveReportTask(specs.front().role()));
  std::vector<v1::Task> tasks = pass.commits.Identify(trial, std::move(specs));
  AGON_ASSIGN_OR_RETURN(const bool complete, OfferMissingTasks(trial, tasks, pass));
  if (tasks.empty()) return absl::OkStatus();
  const absl::Time now = SteadyNow();
  const absl::Time start = stage_starts_.emplace(trial.index(), now).first->second;
  if (!complete) return pass.wrote ? absl::OkStatus() : OfferEarlyTasks(trial, tasks, pass);

  AGON_ASSIGN_OR_RETURN(v1::GetResultsResponse results, ResultsOf(trial));
  const std::string page = TakeReport(tasks, results);
  AGON_ASSIGN_OR_RETURN(
      v1::CommitStageRequest request,
      pass.commits.Close(trial, tasks, results, absl::ToDoubleSeconds(now - start),
                         Runtime::Current().WallNow()));
  if (!page.empty()) *request.add_views() = ReplaceView(kReportView, page);
  AGON_RETURN_IF_ERROR(Commit(request, pass));
  stage_starts_.erase(trial.index());
  spdlog::info("{} trial {} closed stage {}", run_id_, trial.index(), trial.stage());
  return LogNewWarnings(trial, request.trial(), pass);
}

absl::Status RunDriver::LogNewWarnings(const v1::TrialRecord& before, const v1::TrialRecord& after,
                                       const Pass& pass) const {
  const Trial trial{pass.snapshot.run(), before.index()};
  AGON_ASSIGN_OR_RETURN(const Standing was, pass.plan.Describe(trial, before.state()));
  AGON_ASSIGN_OR_RETURN(const Standing is, pass.plan.Describe(trial, after.state()));
  for (const std::string& warning : is.warnings) {
    if (before.stage() == 0 || std::ranges::count(was.warnings, warning) == 0) {
      spdlog::warn("{} seed {}: {}", run_id_, trial.seed(), warning);
    }
  }
  return absl::OkStatus();
}

absl::Status RunDriver::StepClosing(std::span<const v1::TrialRecord> trials, Pass& pass) {
  const v1::TrialRecord closing = RecordAt(pass.snapshot, static_cast<int>(trials.size()));
  AGON_ASSIGN_OR_RETURN(std::vector<v1::TaskSpec> specs,
                        pass.plan.ClosingTasks(pass.snapshot.run(), StatesOf(trials)));
  if (!reports_fail_) specs.push_back(ClosingReportTask(pass.snapshot.run().revision()));
  std::vector<v1::Task> tasks = pass.commits.Identify(closing, std::move(specs));
  AGON_ASSIGN_OR_RETURN(const bool complete, OfferMissingTasks(closing, tasks, pass));
  if (!complete) return absl::OkStatus();

  v1::GetResultsResponse results;
  if (!tasks.empty()) {
    AGON_ASSIGN_OR_RETURN(results, ResultsOf(closing));
  }
  const std::string gathered = TakeReport(tasks, results);
  AGON_ASSIGN_OR_RETURN(v1::UpdateRunRequest request, pass.commits.Finish(trials, results));
  if (!gathered.empty()) {
    const std::string& result =
        std::ranges::find(request.views(), kResultView, &v1::ViewStep::path)->replace();
    *request.add_views() = ReplaceView(kReportView, FinishReport(methods_, gathered, result));
  }
  AGON_RETURN_IF_ERROR(store_.UpdateRun(request).status());
  pass.wrote = true;
  spdlog::info("{} has finished", run_id_);
  return absl::OkStatus();
}

absl::StatusOr<bool> RunDriver::OfferMissingTasks(const v1::TrialRecord& trial,
                                                  const std::vector<v1::Task>& tasks, Pass& pass) {
  const auto digest = [](const v1::Task& task) -> const std::string& { return task.id().digest(); };
  if (!std::ranges::equal(tasks, trial.open_tasks(), {}, digest)) {
    AGON_RETURN_IF_ERROR(Commit(pass.commits.Reopen(trial, tasks), pass));
    for (const v1::Task& task : tasks) pass.open_bytes += MemoryOf(task);
    return false;
  }
  const auto& done = TrialAt(pass.snapshot, trial.index()).done();
  for (const v1::Task& task : tasks) {
    if (std::ranges::binary_search(done, task.id().index())) continue;
    for (const LeaseTable::GivenUp& given_up : pass.given_up) {
      if (given_up.task.SerializeAsString() != task.id().SerializeAsString()) continue;
      if (task.spec().kind() != kReportTask) return absl::InternalError(given_up.reason);
      spdlog::warn("{} gets no more reports: {}", run_id_, given_up.reason);
      reports_fail_ = true;
      return absl::AbortedError("the stage must be opened again");
    }
    pass.open.push_back(task);
    pass.open_bytes += MemoryOf(task);
  }
  return done.size() == std::ssize(tasks);
}

absl::Status RunDriver::OfferEarlyTasks(const v1::TrialRecord& trial,
                                        const std::vector<v1::Task>& tasks, Pass& pass) {
  const v1::StoredTrial& stored = TrialAt(pass.snapshot, trial.index());
  v1::GetResultsResponse first;
  if (tasks[0].spec().role() == v1::ROLE_LEARNER && !stored.done().empty() && stored.done(0) == 0) {
    AGON_ASSIGN_OR_RETURN(first, ResultsOf(trial, /*only_first=*/true));
  }
  AGON_ASSIGN_OR_RETURN(
      std::vector<v1::TaskSpec> specs,
      pass.plan.EarlyTasks({pass.snapshot.run(), trial.index()}, trial.state(),
                           first.results().empty() ? nullptr : &first.results(0)));
  std::vector<v1::Task> early = pass.commits.IdentifyEarly(trial, std::move(specs));
  if (const auto request = pass.commits.OpenEarly(trial, early)) return Commit(*request, pass);
  for (v1::Task& task : early) {
    if (std::ranges::binary_search(stored.done_early(), task.id().index())) continue;
    pass.open_bytes += MemoryOf(task);
    pass.open.push_back(std::move(task));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::GetResultsResponse> RunDriver::ResultsOf(const v1::TrialRecord& trial,
                                                            bool only_first) {
  v1::GetResultsRequest request;
  request.set_run_id(run_id_);
  request.set_trial(trial.index());
  request.set_revision(trial.revision());
  request.set_only_first(only_first);
  return store_.GetResults(request);
}

bool RunDriver::Reports(const v1::TrialRecord& trial, size_t plans_tasks) {
  if (reports_fail_ || plans_tasks == 0) return false;
  if (std::cmp_equal(trial.open_tasks_size(), plans_tasks + 1)) return true;
  // It is added only to a stage that has just begun, which it then hardly holds up.
  if (trial.stage() == 0 || SteadyNow() < next_report_ || stage_starts_.contains(trial.index()) ||
      !trial.early_tasks().empty()) {
    return false;
  }
  next_report_ = SteadyNow() + kReportInterval;
  return true;
}

std::string RunDriver::TakeReport(std::vector<v1::Task>& tasks, v1::GetResultsResponse& results) {
  if (tasks.empty() || tasks.back().spec().kind() != kReportTask) return "";
  tasks.pop_back();
  const std::unique_ptr<v1::TaskResult> report(results.mutable_results()->ReleaseLast());
  next_report_ =
      std::max(next_report_, SteadyNow() + kReportPatience * absl::Seconds(report->wall_seconds()));
  return std::move(*report->mutable_payload());
}

absl::Status RunDriver::Commit(const v1::CommitStageRequest& request, Pass& pass) {
  AGON_RETURN_IF_ERROR(store_.CommitStage(request).status());
  pass.wrote = true;
  return absl::OkStatus();
}

absl::Status RunDriver::FailRun(v1::RunRecord run, std::string_view reason) {
  spdlog::error("{} has failed: {}", run_id_, reason);
  run.set_state(v1::RUN_STATE_FAILED);
  run.set_reason(ToUtf8(reason));
  return store_.UpdateRun(NextRevision(run_id_, std::move(run))).status();
}

}  // namespace agon
