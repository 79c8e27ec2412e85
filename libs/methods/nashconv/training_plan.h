#pragma once

#include <span>
#include <string>
#include <vector>

#include "agon/v1/nashconv.pb.h"
#include "methods/nashconv/budget.h"
#include "methods/nashconv/measurement.h"
#include "schedule/plan.h"

namespace agon::nashconv {

// What a method's plan adds so that RetryPlan can wrap it. Its Tasks and Advance cover training
// alone. All else is asked only of a state whose training is complete.
class TrainingPlan : public Plan {
 public:
  // Whether Tasks would give none. A stage may have very many, and this makes none.
  virtual absl::StatusOr<bool> IsTrained(const Trial& trial, const std::string& state) const = 0;

  // The configured updates, and the steps that the state has taken.
  virtual absl::StatusOr<Budget> BudgetOf(const Trial& trial, const std::string& state) const = 0;

  // A state that trains on from the same weights and optimiser, with an empty replay, along
  // schedules that now end after the extra updates. Only its last model replaces `latest`, and the
  // one that it replaces becomes `previous`. `best` stays as it is.
  virtual absl::StatusOr<std::string> BeginRetry(const std::string& state,
                                                 const v1::Retry& retry) const = 0;

  // Artifacts.
  struct Models {
    std::string latest;
    std::string best;
  };
  virtual absl::StatusOr<Models> ModelsOf(const std::string& state) const = 0;
  // Makes `latest` the best.
  virtual absl::StatusOr<Transition> PromoteLatest(const Trial& trial,
                                                   const std::string& state) const = 0;

  // These two serve nashconv.every, and are also asked during training. A method that lacks them
  // refuses that key.
  virtual absl::StatusOr<v1::Milestone> NewestModel(const std::string& /*state*/) const {
    return absl::UnimplementedError("the method cannot measure during training");
  }
  // Makes one of those models the best.
  virtual absl::StatusOr<Transition> Promote(const Trial& /*trial*/, const std::string& /*state*/,
                                             const v1::Milestone& /*model*/) const {
    return absl::UnimplementedError("the method cannot measure during training");
  }

  // A state whose final model is the artifact `model` or, if that is empty, uniform play.
  virtual std::string Adopt(const std::string& model) const = 0;

  // The measurement of the final model, as far as it has got; its next stage, while it is not
  // finished; and what that stage leads to.
  virtual absl::StatusOr<v1::NashConvMeasurement> Measurement(const Trial& trial,
                                                              const std::string& state) const = 0;
  virtual absl::StatusOr<std::vector<v1::TaskSpec>> MeasurementTasks(
      const Trial& trial, const std::string& state) const = 0;
  virtual absl::StatusOr<Transition> AdvanceMeasurement(
      const Trial& trial, const std::string& state,
      std::span<const v1::TaskResult> results) const = 0;

  // Work on the best model, once any retry is over. None when it is done.
  virtual absl::StatusOr<std::vector<v1::TaskSpec>> FinalTasks(const Trial& /*trial*/,
                                                               const std::string& /*state*/) const {
    return std::vector<v1::TaskSpec>();
  }
  virtual absl::StatusOr<Transition> AdvanceFinal(
      const Trial& /*trial*/, const std::string& state,
      std::span<const v1::TaskResult> /*results*/) const {
    return Transition{.state = state};
  }
};

inline v1::Milestone MakeMilestone(const std::string& artifact, int64_t generation) {
  v1::Milestone model;
  model.set_artifact(artifact);
  model.set_generation(generation);
  return model;
}

// Whether the trial's NashConv is measured, which then also decides between `latest` and `best`.
inline bool IsMeasured(const Trial& trial) {
  const v1::Config& config = trial.config();
  return trial.run.measure_only() ||
         (WantsNashConv(config) && (trial.index == 0 || !config.calculate_conv_quick()));
}

}  // namespace agon::nashconv
