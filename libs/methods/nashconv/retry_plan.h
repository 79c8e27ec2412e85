#pragma once

#include "methods/nashconv/training_plan.h"

namespace agon::nashconv {

// Trains with the wrapped plan and measures NashConv. If that is above the threshold, it trains on,
// once, and measures again. After each measurement, the less exploitable of latest and best is
// best. The wrapped plan's final work comes last.
class RetryPlan final : public Plan {
 public:
  explicit RetryPlan(const TrainingPlan& inner) : inner_(inner) {}

  absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                  const std::string& state) const override;
  absl::StatusOr<std::vector<v1::TaskSpec>> EarlyTasks(const Trial& trial, const std::string& state,
                                                       const v1::TaskResult* first) const override;
  absl::StatusOr<Transition> Advance(const Trial& trial, const std::string& state,
                                     std::span<const v1::TaskResult> results) const override;
  absl::StatusOr<Standing> Describe(const Trial& trial, const std::string& state) const override;
  absl::Status CheckResumable(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<std::vector<v1::TaskSpec>> ClosingTasks(
      const v1::RunRecord& run, std::span<const std::string> states) const override;
  absl::StatusOr<Json> Summarize(const v1::RunRecord& run, std::span<const std::string> states,
                                 std::span<const v1::TaskResult> results) const override;

 private:
  const TrainingPlan& inner_;
};

}  // namespace agon::nashconv
