#pragma once

#include "games/worlds/temporal_game.h"
#include "solvers/markov_model.h"

namespace agon {

// Whether every agent, from its own observations and actions so far, can always work out the whole
// state in which it acts. Only then could it play the best response that SolveBackwards finds.
// `model` is that of `game`.
bool EveryAgentKnowsTheState(const TemporalGame& game, const MarkovModel& model);

}  // namespace agon
