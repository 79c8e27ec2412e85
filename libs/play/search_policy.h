#pragma once

#include <vector>

#include "play/policy.h"

namespace agon {

// How one side of a game with turns chooses its moves.
struct Seat {
  // Null for a player that moves uniformly at random.
  EvaluationQueue* queue = nullptr;
  SearchOptions search;
  // Moves are drawn in proportion to policy^(1/temperature). 0 takes the best move.
  float early_temperature = 0;
  int early_moves = 0;
  float late_temperature = 0;

  bool operator==(const Seat&) const = default;
};

// It keeps nothing from one move to the next, so it may serve several players.
std::unique_ptr<Policy> PolicyOfSeat(const Game& game, const Seat& seat);

}  // namespace agon
