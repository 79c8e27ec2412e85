#pragma once

#include "methods/nashconv/training_plan.h"

namespace agon::alphazero {

// Generations of self-play and training, with matches for `best`. The state is an AlphaZeroState.
class GenerationPlan final : public nashconv::TrainingPlan {
 public:
  absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                  const std::string& state) const override;
  absl::StatusOr<std::vector<v1::TaskSpec>> EarlyTasks(const Trial& trial, const std::string& state,
                                                       const v1::TaskResult* first) const override;
  absl::StatusOr<Transition> Advance(const Trial& trial, const std::string& state,
                                     std::span<const v1::TaskResult> results) const override;
  absl::StatusOr<Standing> Describe(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Json> Summarize(const v1::RunRecord& run, std::span<const std::string> states,
                                 std::span<const v1::TaskResult> results) const override;
  absl::Status CheckResumable(const Trial& trial, const std::string& state) const override;

  absl::StatusOr<nashconv::Budget> BudgetOf(const Trial& trial,
                                            const std::string& state) const override;
  absl::StatusOr<std::string> BeginRetry(const std::string& state,
                                         const v1::Retry& retry) const override;
  absl::StatusOr<bool> IsTrained(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Models> ModelsOf(const std::string& state) const override;
  absl::StatusOr<Transition> PromoteLatest(const Trial& trial,
                                           const std::string& state) const override;
  absl::StatusOr<v1::Milestone> NewestModel(const std::string& state) const override;
  absl::StatusOr<Transition> Promote(const Trial& trial, const std::string& state,
                                     const v1::Milestone& model) const override;
  std::string Adopt(const std::string& model) const override;
  absl::StatusOr<v1::NashConvMeasurement> Measurement(const Trial& trial,
                                                      const std::string& state) const override;
  absl::StatusOr<std::vector<v1::TaskSpec>> MeasurementTasks(
      const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Transition> AdvanceMeasurement(
      const Trial& trial, const std::string& state,
      std::span<const v1::TaskResult> results) const override;
};

}  // namespace agon::alphazero
