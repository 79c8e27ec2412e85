#pragma once

#include <stop_token>

#include "games/predator_prey/arena.h"
#include "methods/coevolution/brain.h"

namespace agon::coevolution {

struct Imitation {
  Brain brain;
  int batches = 0;
  // The share of held-out states in which it picks the heuristic's move.
  double agreement = 0;
};

// Fits a predator's actor to the heuristic's pursuit, on made-up states of a world of `rules`'
// size, until it reaches `agreement`, or `max_batches`, or a stop.
Imitation ImitateHeuristic(const BrainShape& shape, const predator_prey::Rules& rules,
                           double agreement, int max_batches, uint64_t seed,
                           const std::stop_token& stop = {});

}  // namespace agon::coevolution
