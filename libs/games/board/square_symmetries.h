#pragma once

#include <vector>

#include "agon/game.h"

namespace agon {

// The seven turns and flips of a square board whose first actions are its cells, row by row. Any
// other actions, up to `num_actions`, stay as they are.
std::vector<Symmetry> SquareSymmetries(int size, int num_actions);

}  // namespace agon
