#pragma once

// Chance's moves in games with turns.

#include <span>
#include <vector>

#include "agon/game.h"
#include "agon/rng.h"

namespace agon {

// `state` is not a finished game.
inline bool ChanceMoves(const State& state) {
  return state.has_chance() && state.mover() == kChance;
}

// The probability of each of `legal`, which are chance's legal actions.
std::vector<double> ChanceProbabilities(const State& state, std::span<const Action> legal);

// One of chance's actions, drawn by their probabilities.
Action DrawChanceAction(const State& state, Rng& rng);

// The next move if the players play uniformly at random.
inline Action RandomMove(const State& state, Rng& rng) {
  return ChanceMoves(state) ? DrawChanceAction(state, rng) : state.RandomAction(rng);
}

}  // namespace agon
