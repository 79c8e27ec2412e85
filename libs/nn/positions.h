#pragma once

#include <cstdint>
#include <vector>

#include "agon/game.h"

namespace agon {

// Encoded positions with what a network should say about them, one after another.
struct Positions {
  static constexpr float kIllegal = -1;

  std::vector<uint8_t> encodings;
  // For each position, each action's probability, or kIllegal.
  std::vector<float> policies;
  // For each position, ValueCount of them.
  std::vector<float> values;
  size_t count = 0;

  size_t size() const { return count; }

  // Appends `state` with values of 0 and a probability of 0 for each legal action. Returns its
  // policy.
  std::span<float> Add(const GameInfo& info, const State& state);

  // Appends position `index` of `from`, transformed by `symmetry` unless that is null.
  void Add(const GameInfo& info, const Positions& from, size_t index, const Symmetry* symmetry);
};

// Positions from uniformly random games, with the targets that Add gives.
Positions RandomPositions(const Game& game, size_t count, uint64_t seed);

}  // namespace agon
