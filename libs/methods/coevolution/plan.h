#pragma once

#include "methods/nashconv/training_plan.h"

namespace agon::coevolution {

// Blocks in which one side evolves while the other is frozen. Workers evaluate candidates, and the
// learner steps the search.
class CoevolutionPlan final : public nashconv::TrainingPlan {
 public:
  using Specs = absl::StatusOr<std::vector<v1::TaskSpec>>;
  using Results = std::span<const v1::TaskResult>;

  Specs Tasks(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Transition> Advance(const Trial& trial, const std::string& state,
                                     Results results) const override;
  absl::StatusOr<Standing> Describe(const Trial& trial, const std::string& state) const override;
  absl::Status CheckResumable(const Trial& trial, const std::string& state) const override;
  Specs ClosingTasks(const v1::RunRecord& run, std::span<const std::string> states) const override;
  absl::StatusOr<Json> Summarize(const v1::RunRecord& run, std::span<const std::string> states,
                                 Results results) const override;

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
  Specs MeasurementTasks(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Transition> AdvanceMeasurement(const Trial& trial, const std::string& state,
                                                Results results) const override;
  Specs FinalTasks(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Transition> AdvanceFinal(const Trial& trial, const std::string& state,
                                          Results results) const override;
};

}  // namespace agon::coevolution
