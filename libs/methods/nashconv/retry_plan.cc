#include "methods/nashconv/retry_plan.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "methods/nashconv/estimates.h"
#include "methods/nashconv/progress.h"
#include "methods/nashconv/retry_position.h"

namespace agon::nashconv {
namespace {

absl::StatusOr<std::vector<v1::TaskSpec>> TasksAt(const TrainingPlan& inner, const Trial& trial,
                                                  const Position& at) {
  switch (at.phase) {
    case Phase::kTraining:
      return inner.Tasks(trial, at.state.inner());
    case Phase::kMeasuringLatest:
      return inner.MeasurementTasks(trial, at.state.inner());
    case Phase::kMeasuringProgress:
    case Phase::kMeasuringBest:
      return inner.MeasurementTasks(trial, at.state.measuring_aside());
    case Phase::kFinal:
      break;
  }
  if (trial.run.measure_only()) return std::vector<v1::TaskSpec>();
  return inner.FinalTasks(trial, at.state.inner());
}

absl::StatusOr<Transition> AdvanceLatest(const TrainingPlan& inner, const Trial& trial,
                                         std::span<const v1::TaskResult> results, Position& at) {
  AGON_ASSIGN_OR_RETURN(Transition next,
                        inner.AdvanceMeasurement(trial, at.state.inner(), results));
  AGON_ASSIGN_OR_RETURN(const auto measurement, inner.Measurement(trial, next.state));
  if (IsFinished(measurement))
    AGON_RETURN_IF_ERROR(NoteProgress(inner, trial, measurement, at, next));
  if (at.retried() && !IsFinished(at.state.outcome())) *at.state.mutable_outcome() = measurement;
  return next;
}

// Best is measured in a state of its own, whose views and metrics are not the trial's.
absl::StatusOr<Transition> AdvanceBest(const TrainingPlan& inner, const Trial& trial,
                                       std::span<const v1::TaskResult> results, Position& at) {
  AGON_ASSIGN_OR_RETURN(const Transition aside,
                        inner.AdvanceMeasurement(trial, at.state.measuring_aside(), results));
  AGON_ASSIGN_OR_RETURN(*at.state.mutable_best(), inner.Measurement(trial, aside.state));
  Transition next{.state = at.state.inner()};
  if (IsFinished(at.state.best())) {
    next.metrics["best_nashconv"] = ToJson(at.state.best());
    at.state.clear_measuring_aside();
  } else {
    at.state.set_measuring_aside(aside.state);
  }
  return next;
}

// Once both are measured, latest becomes best unless it is the more exploitable.
absl::Status ChooseBest(const TrainingPlan& inner, const Trial& trial, v1::RetryState state,
                        Transition& next) {
  state.set_inner(next.state);
  Position at{.state = std::move(state)};
  AGON_RETURN_IF_ERROR(FindMeasurements(inner, trial, at));
  if (!at.latest || !at.best || at.best_is_latest) return absl::OkStatus();
  const bool promoted = ValueOf(*at.latest) <= ValueOf(*at.best);
  next.metrics["promoted"] = promoted;
  if (!promoted) return absl::OkStatus();
  AGON_ASSIGN_OR_RETURN(const Transition promotion, inner.PromoteLatest(trial, next.state));
  next.state = promotion.state;
  next.views.insert(next.views.end(), promotion.views.begin(), promotion.views.end());
  return absl::OkStatus();
}

// The state to store. It holds a retry only once that has closed a stage, so that until then a
// changed config can still call it off.
std::string Store(Position at, std::string inner) {
  if (at.skipped()) {
    v1::RetryState without_retry;
    if (at.state.has_best()) *without_retry.mutable_best() = at.state.best();
    if (at.state.has_progress()) *without_retry.mutable_progress() = at.state.progress();
    at.state = without_retry;
  }
  if (at.phase != Phase::kMeasuringBest && at.phase != Phase::kMeasuringProgress)
    at.state.clear_measuring_aside();
  at.state.set_inner(std::move(inner));
  return at.state.SerializeAsString();
}

void AddTimings(const Position& at, std::span<const v1::TaskSpec> tasks,
                std::span<const v1::TaskResult> results, Transition& next) {
  if (at.phase == Phase::kFinal) return;
  const std::string suffix = at.retried() ? "_auto_resume" : "";
  for (size_t i = 0; i < results.size(); ++i) {
    if (at.phase != Phase::kTraining) {
      next.timings["nashconv" + suffix] += results[i].wall_seconds();
      continue;
    }
    next.timings["train" + suffix] += results[i].wall_seconds();
    if (tasks[i].role() == v1::ROLE_LEARNER) {
      next.timings["checkpoint_save" + suffix] += results[i].upload_seconds();
    }
  }
}

std::string DescribeValue(const v1::NashConvMeasurement& measurement) {
  const double value = ValueOf(measurement);
  // Four decimals would show it as 0.
  const bool tiny = value > 1e-13 && value < 1e-4;
  return absl::StrCat(tiny ? absl::StrFormat("%.1e", value) : absl::StrFormat("%.4f", value), " (",
                      ModeOf(measurement), ")");
}

std::string DescribeNashConv(const Trial& trial, const Position& at) {
  const std::string before = at.retried() ? DescribeValue(at.state.initial()) : "";
  if (at.phase == Phase::kMeasuringLatest) return "measuring NashConv";
  if (!at.latest && at.state.has_progress()) {
    return absl::StrCat("NashConv ", DescribeValue(at.state.progress().last()), " at generation ",
                        at.state.progress().generation());
  }
  if (!at.latest) return at.retried() ? "retrying, since latest's NashConv was " + before : "";
  const std::string latest = DescribeValue(*at.latest);
  if (trial.run.measure_only()) return "NashConv " + latest;
  if (!at.best)
    return absl::StrCat("best's NashConv is not measured yet, and latest's is ", latest);
  if (!at.best_is_latest) {
    return absl::StrCat("NashConv ", DescribeValue(*at.best), " for best, and ", latest,
                        " for latest", at.retried() ? ", after the retry" : "");
  }
  return absl::StrCat("NashConv ", latest, " for best, which is latest",
                      at.retried() ? absl::StrCat(", and ", before, " before the retry") : "");
}

std::vector<std::string> Warnings(const Trial& trial, const Position& at) {
  std::vector<std::string> warnings;
  if (!MayRetry(trial)) return warnings;
  const double threshold = trial.config().nashconv_auto_resume_threshold();
  if (!WantsNashConv(trial.config()) && trial.index == 0) {
    warnings.emplace_back("nashconv_auto_resume does nothing without calculate_conv");
  }
  if (at.skipped()) {
    warnings.push_back(absl::StrFormat(
        "skipped the retry: NashConv %s is above %g, but nashconv_auto_resume_step_fraction %g "
        "does not cover one update",
        DescribeValue(at.state.initial()), threshold, at.state.step_fraction()));
  }
  const v1::NashConvMeasurement& last = at.latest ? *at.latest : at.state.initial();
  if (last.has_sampled() && GainHalfWidth(last.sampled()) > threshold) {
    warnings.push_back(absl::StrFormat(
        "each sampled gain is known only to within %.3f, more than the retry's threshold of %g; "
        "raise nashconv.episodes",
        GainHalfWidth(last.sampled()), threshold));
  }
  return warnings;
}

Json DescribeEvent(const Trial& trial, const Json& algorithm, const v1::RetryState& state) {
  const v1::NashConvMeasurement& last = state.has_outcome() ? state.outcome() : state.initial();
  const v1::Retry& retry = state.retry();
  return {{"algorithm", algorithm},
          {"run_idx", trial.index},
          {"run_seed", trial.seed()},
          {"initial_nashconv", ValueOf(state.initial())},
          {"final_nashconv", ValueOf(last)},
          {"initial_mode", ModeOf(state.initial())},
          {"mode", ModeOf(last)},
          {"threshold", state.threshold()},
          {"step_fraction", state.step_fraction()},
          {"original_steps", retry.original_steps()},
          {"extra_updates", retry.extra_updates()},
          {"extra_steps", retry.extra_updates() * retry.steps_per_update()},
          {"converged", ValueOf(last) <= state.threshold()},
          {"status", retry.extra_updates() > 0 ? "resumed" : "skipped_no_budget"}};
}

// What the config now says otherwise than when the retry began.
std::string ChangesSinceRetry(const Trial& trial, const v1::RetryState& state,
                              const Budget& budget) {
  const v1::Config& config = trial.config();
  std::vector<std::string_view> changes;
  const auto check = [&](bool same, std::string_view what) {
    if (!same) changes.push_back(what);
  };
  check(budget.updates == state.retry().original_updates() &&
            budget.steps_per_update == state.retry().steps_per_update(),
        "the amount of training");
  check(IsMeasured(trial), config.calculate_conv() ? "calculate_conv_quick" : "calculate_conv");
  check(config.nashconv_auto_resume(), "nashconv_auto_resume");
  check(config.nashconv_auto_resume_threshold() == state.threshold(),
        "nashconv_auto_resume_threshold");
  check(config.nashconv_auto_resume_step_fraction() == state.step_fraction(),
        "nashconv_auto_resume_step_fraction");
  return absl::StrJoin(changes, ", ");
}

absl::StatusOr<std::vector<std::string>> InnerStates(std::span<const std::string> states) {
  std::vector<std::string> inner;
  for (const std::string& bytes : states) {
    AGON_ASSIGN_OR_RETURN(const auto state, Unpack<v1::RetryState>(bytes));
    inner.push_back(state.inner());
  }
  return inner;
}

}  // namespace

absl::StatusOr<std::vector<v1::TaskSpec>> RetryPlan::Tasks(const Trial& trial,
                                                           const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Position at, Locate(inner_, trial, state));
  return TasksAt(inner_, trial, at);
}

absl::StatusOr<std::vector<v1::TaskSpec>> RetryPlan::EarlyTasks(const Trial& trial,
                                                                const std::string& state,
                                                                const v1::TaskResult* first) const {
  AGON_ASSIGN_OR_RETURN(const Position at, Locate(inner_, trial, state));
  // A measurement may come between two stages of training.
  const bool may_pause = trial.config().nashconv().has_every() && IsMeasured(trial);
  if (at.phase != Phase::kTraining || may_pause) return std::vector<v1::TaskSpec>();
  return inner_.EarlyTasks(trial, at.state.inner(), first);
}

absl::StatusOr<Transition> RetryPlan::Advance(const Trial& trial, const std::string& state,
                                              std::span<const v1::TaskResult> results) const {
  AGON_ASSIGN_OR_RETURN(Position at, Locate(inner_, trial, state));
  AGON_ASSIGN_OR_RETURN(const auto tasks, TasksAt(inner_, trial, at));
  if (tasks.size() != results.size()) return absl::InternalError("results do not match the stage");
  const std::string& before = at.state.inner();
  Transition next;
  if (at.phase == Phase::kTraining) {
    AGON_ASSIGN_OR_RETURN(next, inner_.Advance(trial, before, results));
    AGON_RETURN_IF_ERROR(KeepLowestAsBest(inner_, trial, at, next));
  } else if (at.phase == Phase::kMeasuringProgress) {
    AGON_ASSIGN_OR_RETURN(next, AdvanceProgress(inner_, trial, results, at));
    AGON_RETURN_IF_ERROR(KeepLowestAsBest(inner_, trial, at, next));
  } else if (at.phase == Phase::kFinal) {
    AGON_ASSIGN_OR_RETURN(next, inner_.AdvanceFinal(trial, before, results));
  } else {
    const auto advance = at.phase == Phase::kMeasuringBest ? AdvanceBest : AdvanceLatest;
    AGON_ASSIGN_OR_RETURN(next, advance(inner_, trial, results, at));
    AGON_RETURN_IF_ERROR(ChooseBest(inner_, trial, at.state, next));
  }
  if (at.retried() && at.phase != Phase::kFinal) next.metrics["auto_resume"] = true;
  AddTimings(at, tasks, results, next);
  next.state = Store(std::move(at), std::move(next.state));
  return next;
}

absl::StatusOr<Standing> RetryPlan::Describe(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Position at, Locate(inner_, trial, state));
  AGON_ASSIGN_OR_RETURN(Standing standing, inner_.Describe(trial, at.state.inner()));
  if (at.retried()) {
    // While the retry can be called off, all that the stored state needs must stay.
    AGON_ASSIGN_OR_RETURN(const auto stored, Unpack<v1::RetryState>(state));
    AGON_ASSIGN_OR_RETURN(const Standing before, inner_.Describe(trial, stored.inner()));
    standing.keep = before.keep;
    standing.first_needed_game = before.first_needed_game;
  }
  if (!at.state.measuring_aside().empty()) {
    AGON_ASSIGN_OR_RETURN(const Standing aside, inner_.Describe(trial, at.state.measuring_aside()));
    standing.keep.insert(standing.keep.end(), aside.keep.begin(), aside.keep.end());
  }
  if (at.state.has_progress())
    standing.keep.push_back(at.state.progress().lowest_model().artifact());
  if (trial.run.measure_only()) standing = {.keep = standing.keep};
  if (const std::string text = DescribeNashConv(trial, at); !text.empty()) {
    absl::StrAppend(&standing.summary, standing.summary.empty() ? "" : "; ", text);
  }
  for (std::string& text : Warnings(trial, at)) standing.warnings.push_back(std::move(text));
  const auto add_figures = [&](const char* value_key, const char* mode_key,
                               const v1::NashConvMeasurement* measured) {
    standing.figures[value_key] = measured != nullptr ? Json(ValueOf(*measured)) : Json();
    standing.figures[mode_key] = measured != nullptr ? Json(ModeOf(*measured)) : Json();
  };
  add_figures("nashconv_before_retry", "mode_before_retry",
              at.retried() ? &at.state.initial() : nullptr);
  add_figures("nashconv", "mode", at.latest ? &*at.latest : nullptr);
  add_figures("best_nashconv", "best_mode", at.best ? &*at.best : nullptr);
  return standing;
}

absl::Status RetryPlan::CheckResumable(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::RetryState>(state));
  if (now.has_retry()) {
    AGON_ASSIGN_OR_RETURN(const Budget budget, inner_.BudgetOf(trial, now.inner()));
    if (const std::string changes = ChangesSinceRetry(trial, now, budget); !changes.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("seed ", trial.seed(), " has been retried, so ", changes,
                       " cannot change; start a new run from its model, with --init-from"));
    }
  }
  return inner_.CheckResumable(trial, now.inner());
}

absl::StatusOr<std::vector<v1::TaskSpec>> RetryPlan::ClosingTasks(
    const v1::RunRecord& run, std::span<const std::string> states) const {
  if (run.measure_only()) return std::vector<v1::TaskSpec>();
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> inner, InnerStates(states));
  return inner_.ClosingTasks(run, inner);
}

absl::StatusOr<Json> RetryPlan::Summarize(const v1::RunRecord& run,
                                          std::span<const std::string> states,
                                          std::span<const v1::TaskResult> results) const {
  Json summary = Json::object();
  if (!run.measure_only()) {
    AGON_ASSIGN_OR_RETURN(const std::vector<std::string> inner, InnerStates(states));
    AGON_ASSIGN_OR_RETURN(summary, inner_.Summarize(run, inner, results));
  }
  Json measured = Json::array();
  Json measured_best = Json::array();
  Json events = Json::array();
  for (int index = 0; index < std::ssize(states); ++index) {
    const Trial trial{run, index};
    AGON_ASSIGN_OR_RETURN(const Position at, Locate(inner_, trial, states[index]));
    if (!at.latest) continue;
    measured.push_back({{"run_idx", index}, {"run_seed", trial.seed()}});
    if (at.best && !run.measure_only()) {
      measured_best.push_back(measured.back());
      measured_best.back().update(ToJson(*at.best));
    }
    measured.back().update(ToJson(*at.latest));
    if (at.best && !run.measure_only()) measured.back()["best_nashconv"] = ValueOf(*at.best);
    if (!at.state.has_retry()) continue;
    AGON_ASSIGN_OR_RETURN(Standing standing, inner_.Describe(trial, at.state.inner()));
    events.push_back(DescribeEvent(trial, standing.figures["algorithm"], at.state));
  }
  summary.update(
      {{"nash_runs", measured}, {"best_nash_runs", measured_best}, {"auto_resume_events", events}});
  return summary;
}

}  // namespace agon::nashconv
