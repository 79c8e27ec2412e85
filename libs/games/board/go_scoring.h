#pragma once

#include <memory>
#include <vector>

#include "agon/game.h"

namespace agon {

// The stones that players would take off a finished board without playing on, as points: the chains
// that the opponent owns after most random games in which nobody fills an eye. `position` is of Go.
std::vector<Action> DeadStones(const Game& game, const State& position);

std::unique_ptr<State> WithoutDeadStones(const Game& game, const State& position);

}  // namespace agon
