#pragma once

#include "agon/game.h"

namespace agon {

// Means over a few uniformly random games, which are always the same ones.
struct RandomPlay {
  // The players' moves in a game, and their legal actions at each.
  double moves = 0;
  double legal_actions = 0;
  // The size of the first player's lead in points over the second, at the end.
  double margin = 0;
};

RandomPlay MeasureRandomPlay(const Game& game);

}  // namespace agon
