#pragma once

#include "solvers/worlds/world_table.h"

namespace agon {

// Undiscounted values, with best responses that know the time and the whole state. Cancelled if a
// stop is requested.
absl::StatusOr<ExactValues> SolveBackwards(const WorldTable& world, const Behaviours& behaviours,
                                           const std::stop_token& stop);

// The probability that all the agents but `agent` take their parts of a joint action.
double OthersProbability(const WorldTable& world, const Behaviours& behaviours, int agent,
                         size_t state, size_t joint_action);

}  // namespace agon
