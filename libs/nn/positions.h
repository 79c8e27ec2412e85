#pragma once

#include <cstdint>
#include <vector>

#include "agon/game.h"

namespace agon {

// Encoded positions with what a network should say about them, one after another. Policies hold
// only the legal actions: a dense row for a game of 4,672 actions would take 18.7 kB.
struct SparsePositions {
  struct Share {
    Action action = 0;
    float probability = 0;
  };

  std::vector<uint8_t> encodings;
  // Each position's legal actions, ascending.
  std::vector<Share> shares;
  // Where each position's end.
  std::vector<uint32_t> share_ends;
  // For each position, ValueCount of them.
  std::vector<float> values;
  std::vector<int8_t> movers;
  // How much each had to teach the network that played it.
  std::vector<uint8_t> surprises;
  // If they are one game's, and it has owners: who ended up with each cell.
  std::vector<int8_t> owners;

  size_t size() const { return share_ends.size(); }
  size_t bytes() const;

  // Appends `state`, with values, probabilities and a surprise of 0. Returns its shares.
  std::span<Share> Add(const GameInfo& info, const State& state);
};

// The same as a batch for a network, with a policy's row as wide as its output.
struct Positions {
  static constexpr float kIllegal = -1;
  static constexpr float kUnknownOwnership = 2;

  std::vector<uint8_t> encodings;
  // For each position, each action's probability, or kIllegal.
  std::vector<float> policies;
  // For each position, ValueCount of them.
  std::vector<float> values;
  // If the game has owners: for each position, the target of kOwnershipOutput, or
  // kUnknownOwnership.
  std::vector<float> ownership;
  size_t count = 0;

  size_t size() const { return count; }

  // Appends position `index` of `from`, transformed by `symmetry` unless that is null.
  void Add(const GameInfo& info, const SparsePositions& from, size_t index,
           const Symmetry* symmetry);
};

// Positions from uniformly random games, with targets of 0.
Positions RandomPositions(const Game& game, size_t count, uint64_t seed);

}  // namespace agon
