#pragma once

#include "solvers/worlds/world_table.h"

namespace agon {

// Whether an agent, from its own observations and actions so far, can always work out the whole
// state in which it acts. Only then could it play the best response that SolveBackwards finds.
bool AlwaysKnowsTheState(const WorldTable& world, int agent);

}  // namespace agon
