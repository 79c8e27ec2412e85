#include "methods/nashconv/progress.h"

#include "methods/nashconv/estimates.h"

namespace agon::nashconv {

absl::Status FindDueMeasurement(const TrainingPlan& inner, const Trial& trial, Position& at) {
  const int every = trial.config().nashconv().every();
  if (every == 0 || !IsMeasured(trial)) return absl::OkStatus();
  AGON_ASSIGN_OR_RETURN(const v1::Milestone newest, inner.NewestModel(at.state.inner()));
  if (newest.generation() % every != 0 || newest.generation() <= at.state.progress().generation()) {
    return absl::OkStatus();
  }
  at.phase = Phase::kMeasuringProgress;
  if (at.state.measuring_aside().empty())
    at.state.set_measuring_aside(inner.Adopt(newest.artifact()));
  return absl::OkStatus();
}

absl::StatusOr<Transition> AdvanceProgress(const TrainingPlan& inner, const Trial& trial,
                                           std::span<const v1::TaskResult> results, Position& at) {
  AGON_ASSIGN_OR_RETURN(const Transition aside,
                        inner.AdvanceMeasurement(trial, at.state.measuring_aside(), results));
  AGON_ASSIGN_OR_RETURN(const auto measurement, inner.Measurement(trial, aside.state));
  Transition next{.state = at.state.inner()};
  at.state.set_measuring_aside(IsFinished(measurement) ? "" : aside.state);
  if (IsFinished(measurement)) {
    AGON_RETURN_IF_ERROR(NoteProgress(inner, trial, measurement, at, next));
  }
  return next;
}

absl::Status NoteProgress(const TrainingPlan& inner, const Trial& trial,
                          const v1::NashConvMeasurement& measurement, Position& at,
                          Transition& next) {
  Json& row = next.metrics["nashconv"] = ToJson(measurement);
  if (!trial.config().nashconv().has_every() || trial.run.measure_only()) return absl::OkStatus();
  AGON_ASSIGN_OR_RETURN(const v1::Milestone newest, inner.NewestModel(at.state.inner()));
  AGON_ASSIGN_OR_RETURN(const Standing standing, inner.Describe(trial, at.state.inner()));
  row.update({{"generation", newest.generation()}, {"done", standing.done}});

  v1::NashConvProgress& progress = *at.state.mutable_progress();
  progress.set_generation(newest.generation());
  *progress.mutable_last() = measurement;
  // A sampled value does not compare with an exact one.
  const bool comparable = progress.has_lowest() && ModeOf(progress.lowest()) == ModeOf(measurement);
  if (!comparable || ValueOf(measurement) <= ValueOf(progress.lowest())) {
    *progress.mutable_lowest_model() = newest;
    *progress.mutable_lowest() = measurement;
  }
  return absl::OkStatus();
}

absl::Status KeepLowestAsBest(const TrainingPlan& inner, const Trial& trial, Position& at,
                              Transition& next) {
  const v1::NashConvProgress& progress = at.state.progress();
  if (!progress.has_lowest() || !trial.config().nashconv().has_every()) return absl::OkStatus();
  // A retry may begin with a best that was measured only at the end of training.
  if (at.retried() && ValueOf(at.state.best()) < ValueOf(progress.lowest()))
    return absl::OkStatus();
  *at.state.mutable_best() = progress.lowest();
  AGON_ASSIGN_OR_RETURN(const TrainingPlan::Models models, inner.ModelsOf(next.state));
  if (models.best == progress.lowest_model().artifact()) return absl::OkStatus();
  AGON_ASSIGN_OR_RETURN(const Transition promotion,
                        inner.Promote(trial, next.state, progress.lowest_model()));
  next.state = promotion.state;
  for (const v1::ViewStep& view : promotion.views) {
    std::erase_if(next.views,
                  [&](const v1::ViewStep& other) { return other.path() == view.path(); });
    next.views.push_back(view);
  }
  return absl::OkStatus();
}

}  // namespace agon::nashconv
