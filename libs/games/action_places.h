#pragma once

#include <vector>

#include "agon/game.h"

namespace agon {

// For a game whose first actions are its cells in order. Any others are off the board.
std::vector<ActionPlace> PlacesInOrder(int cells, int num_actions);

// The game's own, or else PlacesInOrder if random games show that this holds. Otherwise none.
std::vector<ActionPlace> FindActionPlaces(const Game& game);

}  // namespace agon
