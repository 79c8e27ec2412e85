#pragma once

#include "solvers/worlds/world_table.h"

namespace agon {

// The value of an agent's best response, when it knows only what it has seen and done. Empty if its
// histories lead to too many different beliefs about the state.
std::optional<double> BestResponseByBeliefs(const WorldTable& world, const Behaviours& behaviours,
                                            int agent);

}  // namespace agon
