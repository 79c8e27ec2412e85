#pragma once

#include <span>

#include "agon/v1/alphazero.pb.h"
#include "schedule/plan.h"

namespace agon::alphazero {

// Folds the results of StageTasks(trial, state) into the next state, a row of metrics and the
// checkpoint links.
absl::StatusOr<Transition> ApplyResults(const Trial& trial, const v1::AlphaZeroState& state,
                                        std::span<const v1::TaskResult> results);

}  // namespace agon::alphazero
