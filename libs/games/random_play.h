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

// A State whose rules are far away, so that a whole game costs little more to ask for than a move.
class PlaysOutAtOnce {
 public:
  virtual ~PlaysOutAtOnce() = default;
  virtual void PlayOut(Rng& rng) = 0;
};

// Plays uniformly at random to the end. `state` is not a finished game.
void PlayOutAtRandom(State& state, Rng& rng);

}  // namespace agon
