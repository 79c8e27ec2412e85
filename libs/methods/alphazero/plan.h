#pragma once

#include "schedule/plan.h"

namespace agon::alphazero {

// Generations of self-play and training, with matches for `best`. The state is an AlphaZeroState.
class GenerationPlan final : public Plan {
 public:
  absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                  const std::string& state) const override;
  absl::StatusOr<Transition> Advance(const Trial& trial, const std::string& state,
                                     std::span<const v1::TaskResult> results) const override;
  absl::StatusOr<Standing> Describe(const Trial& trial, const std::string& state) const override;
  absl::StatusOr<Json> Summarize(const v1::RunRecord& run, std::span<const std::string> states,
                                 std::span<const v1::TaskResult> results) const override;
};

}  // namespace agon::alphazero
