#pragma once

namespace agon {

// What kind of game one is. A method says which kinds it can train on.
struct Traits {
  // Whether all players move at once. Such a game is a World.
  bool simultaneous = false;
  // Whether a game with turns keeps part of a position from a player.
  bool hidden_information = false;
};

}  // namespace agon
