#include "methods/nashconv/retry_position.h"

#include "base/status.h"
#include "methods/nashconv/estimates.h"
#include "methods/nashconv/progress.h"

namespace agon::nashconv {
namespace {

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

// What a measurement of `model` under the trial's config has as its subject.
absl::StatusOr<std::string> SubjectOf(const TrainingPlan& inner, const Trial& trial,
                                      const std::string& model) {
  AGON_ASSIGN_OR_RETURN(const auto fresh, inner.Measurement(trial, inner.Adopt(model)));
  return fresh.subject();
}

// Best stays what it is through the retry, so its measurement is kept for the choice after it.
absl::Status BeginRetry(const TrainingPlan& inner, const Trial& trial, Position& at) {
  AGON_ASSIGN_OR_RETURN(const TrainingPlan::Models models, inner.ModelsOf(at.state.inner()));
  v1::NashConvMeasurement& kept = *at.state.mutable_best();
  kept = at.best.value_or(v1::NashConvMeasurement());
  AGON_ASSIGN_OR_RETURN(*kept.mutable_subject(), SubjectOf(inner, trial, models.best));
  AGON_ASSIGN_OR_RETURN(*at.state.mutable_inner(),
                        inner.BeginRetry(at.state.inner(), at.state.retry()));
  at.phase = Phase::kTraining;
  at.latest.reset();
  at.best.reset();
  return absl::OkStatus();
}

}  // namespace

absl::Status FindMeasurements(const TrainingPlan& inner, const Trial& trial, Position& at) {
  at.phase = Phase::kMeasuringLatest;
  AGON_ASSIGN_OR_RETURN(const auto latest, inner.Measurement(trial, at.state.inner()));
  if (!IsFinished(latest)) return absl::OkStatus();
  at.latest = latest;
  at.phase = Phase::kFinal;

  AGON_ASSIGN_OR_RETURN(const TrainingPlan::Models models, inner.ModelsOf(at.state.inner()));
  at.best_is_latest = trial.run.measure_only() || models.best == models.latest;
  if (at.best_is_latest) {
    at.best = latest;
    return absl::OkStatus();
  }
  AGON_ASSIGN_OR_RETURN(const std::string subject, SubjectOf(inner, trial, models.best));
  if (IsFinished(at.state.best()) && at.state.best().subject() == subject) {
    at.best = at.state.best();
    return absl::OkStatus();
  }
  at.phase = Phase::kMeasuringBest;
  if (at.state.measuring_aside().empty()) at.state.set_measuring_aside(inner.Adopt(models.best));
  return absl::OkStatus();
}

absl::StatusOr<Position> Locate(const TrainingPlan& inner, const Trial& trial,
                                const std::string& state) {
  Position at;
  AGON_ASSIGN_OR_RETURN(at.state, Unpack<v1::RetryState>(state));
  if (!trial.run.measure_only()) {
    AGON_ASSIGN_OR_RETURN(const bool trained, inner.IsTrained(trial, at.state.inner()));
    if (!trained) {
      AGON_RETURN_IF_ERROR(FindDueMeasurement(inner, trial, at));
      return at;
    }
  } else if (state.empty()) {
    at.state.set_inner(inner.Adopt(trial.run.initial_model()));
  }
  at.phase = Phase::kFinal;
  if (IsMeasured(trial)) AGON_RETURN_IF_ERROR(FindMeasurements(inner, trial, at));
  if (at.latest && at.best && !at.retried() && MayRetry(trial) &&
      ValueOf(*at.latest) > trial.config().nashconv_auto_resume_threshold()) {
    AGON_ASSIGN_OR_RETURN(const Budget budget, inner.BudgetOf(trial, at.state.inner()));
    NoteRetry(budget, trial.config(), *at.latest, at.state);
    if (at.retried()) AGON_RETURN_IF_ERROR(BeginRetry(inner, trial, at));
  }
  return at;
}

}  // namespace agon::nashconv
