#include "methods/nashconv/retry_plan.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "methods/nashconv/estimates.h"

namespace agon::nashconv {
namespace {

enum class Phase : uint8_t { kTraining, kMeasuring, kFinal };

// Where a trial stands. It follows from the state and the config, which may change between stages.
struct Position {
  // With the retry begun, if one is due.
  v1::RetryState state;
  Phase phase = Phase::kTraining;
  std::vector<v1::TaskSpec> tasks;
  // Of the final model, once it is finished.
  std::optional<v1::NashConvMeasurement> measurement;

  bool retried() const { return state.retry().extra_updates() > 0; }
  // Such a retry is never stored, so the trial can still be extended.
  bool skipped() const { return state.has_retry() && !retried(); }
};

bool IsMeasured(const Trial& trial) {
  const v1::Config& config = trial.config();
  return trial.run.measure_only() ||
         (config.calculate_conv() && (trial.index == 0 || !config.calculate_conv_quick()));
}

bool MayRetry(const Trial& trial) {
  return !trial.run.measure_only() && trial.config().nashconv_auto_resume();
}

void NoteRetry(const Budget& budget, const v1::Config& config,
               const v1::NashConvMeasurement& measurement, v1::RetryState& state) {
  state.set_threshold(config.nashconv_auto_resume_threshold());
  state.set_step_fraction(config.nashconv_auto_resume_step_fraction());
  *state.mutable_initial() = measurement;
  v1::Retry& retry = *state.mutable_retry();
  retry.set_original_updates(budget.updates);
  retry.set_original_steps(budget.steps);
  retry.set_steps_per_update(budget.steps_per_update);
  retry.set_extra_updates(budget.UpdatesWithin(state.step_fraction()));
}

absl::StatusOr<Position> Locate(const TrainingPlan& inner, const Trial& trial,
                                const std::string& bytes) {
  Position at;
  AGON_ASSIGN_OR_RETURN(at.state, Unpack<v1::RetryState>(bytes));
  if (!trial.run.measure_only()) {
    AGON_ASSIGN_OR_RETURN(at.tasks, inner.Tasks(trial, at.state.inner()));
    if (!at.tasks.empty()) return at;
  } else if (bytes.empty()) {
    at.state.set_inner(inner.Adopt(trial.run.initial_model()));
  }
  if (IsMeasured(trial)) {
    AGON_ASSIGN_OR_RETURN(const auto measurement, inner.Measurement(trial, at.state.inner()));
    if (!IsFinished(measurement)) {
      at.phase = Phase::kMeasuring;
      AGON_ASSIGN_OR_RETURN(at.tasks, inner.MeasurementTasks(trial, at.state.inner()));
      return at;
    }
    if (!at.retried() && MayRetry(trial) &&
        ValueOf(measurement) > trial.config().nashconv_auto_resume_threshold()) {
      AGON_ASSIGN_OR_RETURN(const Budget budget, inner.BudgetOf(trial, at.state.inner()));
      NoteRetry(budget, trial.config(), measurement, at.state);
      if (at.retried()) {
        AGON_ASSIGN_OR_RETURN(*at.state.mutable_inner(),
                              inner.BeginRetry(at.state.inner(), at.state.retry()));
        AGON_ASSIGN_OR_RETURN(at.tasks, inner.Tasks(trial, at.state.inner()));
        return at;
      }
    }
    at.measurement = measurement;
  }
  at.phase = Phase::kFinal;
  if (!trial.run.measure_only()) {
    AGON_ASSIGN_OR_RETURN(at.tasks, inner.FinalTasks(trial, at.state.inner()));
  }
  return at;
}

// The state to store. It holds a retry only once that has closed a stage, so that until then a
// changed config can still call it off.
std::string Store(Position at, std::string inner) {
  if (at.skipped()) at.state.Clear();
  at.state.set_inner(std::move(inner));
  return at.state.SerializeAsString();
}

void AddTimings(const Position& at, std::span<const v1::TaskResult> results, Transition& next) {
  if (at.phase == Phase::kFinal) return;
  const std::string suffix = at.retried() ? "_auto_resume" : "";
  for (size_t i = 0; i < results.size(); ++i) {
    if (at.phase == Phase::kMeasuring) {
      next.timings["nashconv" + suffix] += results[i].wall_seconds();
      continue;
    }
    next.timings["train" + suffix] += results[i].wall_seconds();
    if (at.tasks[i].role() == v1::ROLE_LEARNER) {
      next.timings["checkpoint_save" + suffix] += results[i].upload_seconds();
    }
  }
}

std::string DescribeValue(const v1::NashConvMeasurement& measurement) {
  return absl::StrFormat("%.4f (%s)", ValueOf(measurement), ModeOf(measurement));
}

std::string DescribeNashConv(const Position& at) {
  const std::string before = at.retried() ? DescribeValue(at.state.initial()) : "";
  if (at.phase == Phase::kMeasuring) return "measuring NashConv";
  if (!at.measurement) return at.retried() ? "retrying, since NashConv was " + before : "";
  return absl::StrCat("NashConv ", DescribeValue(*at.measurement),
                      at.retried() ? absl::StrCat(", and ", before, " before the retry") : "");
}

std::vector<std::string> Warnings(const Trial& trial, const Position& at) {
  std::vector<std::string> warnings;
  if (!MayRetry(trial)) return warnings;
  const double threshold = trial.config().nashconv_auto_resume_threshold();
  if (!trial.config().calculate_conv() && trial.index == 0) {
    warnings.emplace_back("nashconv_auto_resume does nothing without calculate_conv");
  }
  if (at.skipped()) {
    warnings.push_back(absl::StrFormat(
        "skipped the retry: NashConv %s is above %g, but nashconv_auto_resume_step_fraction %g "
        "does not cover one update",
        DescribeValue(at.state.initial()), threshold, at.state.step_fraction()));
  }
  const v1::NashConvMeasurement& last = at.measurement ? *at.measurement : at.state.initial();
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
  AGON_ASSIGN_OR_RETURN(Position at, Locate(inner_, trial, state));
  return std::move(at.tasks);
}

absl::StatusOr<Transition> RetryPlan::Advance(const Trial& trial, const std::string& state,
                                              std::span<const v1::TaskResult> results) const {
  AGON_ASSIGN_OR_RETURN(Position at, Locate(inner_, trial, state));
  if (at.tasks.size() != results.size())
    return absl::InternalError("results do not match the stage");
  const std::string& before = at.state.inner();
  Transition next;
  if (at.phase == Phase::kTraining) {
    AGON_ASSIGN_OR_RETURN(next, inner_.Advance(trial, before, results));
  } else if (at.phase == Phase::kFinal) {
    AGON_ASSIGN_OR_RETURN(next, inner_.AdvanceFinal(trial, before, results));
  } else {
    AGON_ASSIGN_OR_RETURN(next, inner_.AdvanceMeasurement(trial, before, results));
    AGON_ASSIGN_OR_RETURN(const auto measurement, inner_.Measurement(trial, next.state));
    if (IsFinished(measurement)) next.metrics["nashconv"] = ToJson(measurement);
    if (at.retried() && !IsFinished(at.state.outcome())) *at.state.mutable_outcome() = measurement;
  }
  if (at.retried() && at.phase != Phase::kFinal) next.metrics["auto_resume"] = true;
  AddTimings(at, results, next);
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
  if (trial.run.measure_only()) standing = {.keep = standing.keep};
  if (const std::string text = DescribeNashConv(at); !text.empty()) {
    absl::StrAppend(&standing.summary, standing.summary.empty() ? "" : "; ", text);
  }
  for (std::string& text : Warnings(trial, at)) standing.warnings.push_back(std::move(text));
  const auto add_figures = [&](const std::string& suffix, const v1::NashConvMeasurement* measured) {
    standing.figures["nashconv" + suffix] = measured != nullptr ? Json(ValueOf(*measured)) : Json();
    standing.figures["mode" + suffix] = measured != nullptr ? Json(ModeOf(*measured)) : Json();
  };
  add_figures("_before_retry", at.retried() ? &at.state.initial() : nullptr);
  add_figures("", at.measurement ? &*at.measurement : nullptr);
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
  Json events = Json::array();
  for (int index = 0; index < std::ssize(states); ++index) {
    const Trial trial{run, index};
    AGON_ASSIGN_OR_RETURN(const Position at, Locate(inner_, trial, states[index]));
    if (!at.measurement) continue;
    measured.push_back({{"run_idx", index}, {"run_seed", trial.seed()}});
    measured.back().update(ToJson(*at.measurement));
    if (!at.state.has_retry()) continue;
    AGON_ASSIGN_OR_RETURN(Standing standing, inner_.Describe(trial, at.state.inner()));
    events.push_back(DescribeEvent(trial, standing.figures["algorithm"], at.state));
  }
  summary.update({{"nash_runs", measured}, {"auto_resume_events", events}});
  return summary;
}

}  // namespace agon::nashconv
