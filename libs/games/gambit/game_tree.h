#pragma once

#include <string>
#include <vector>

#include "agon/game.h"
#include "games/gambit/scanner.h"

// What a Gambit file holds, and the readers of its two formats.
namespace agon::gambit {

inline constexpr int kMostNodes = 4'000'000;
inline constexpr int kMostDepth = 10'000;

struct InformationSet {
  Player player = kChance;
  int64_t number = 0;
  std::string name;
  std::vector<std::string> actions;
  std::vector<double> probabilities;  // Chance's.

  bool operator==(const InformationSet&) const = default;
};

struct GameTree {
  static constexpr int32_t kLeaf = -1;
  struct Node {
    int32_t set = kLeaf;
    // Where its children begin in `children` or, for a leaf, its payoffs in `payoffs`.
    int32_t first = 0;
  };

  int players = 0;
  std::vector<InformationSet> sets;
  std::vector<Node> nodes;  // The root is first.
  std::vector<int32_t> children;
  std::vector<double> payoffs;

  // Each gives the new node's index. An inner node's children are left to be filled in.
  int32_t AddInnerNode(int32_t set);
  int32_t AddLeaf(std::span<const double> leaf_payoffs);
};

// Each reads what follows the players' names.
absl::Status ReadExtensiveForm(Scanner& scanner, GameTree& tree);
absl::Status ReadStrategicForm(Scanner& scanner, GameTree& tree);

// One for each player, and then a closing brace.
absl::StatusOr<PerPlayer<double>> ReadPayoffs(Scanner& scanner, int players);

// Either format. An error gives the line and the cause.
absl::StatusOr<GameTree> ReadGameTree(std::string_view text);

}  // namespace agon::gambit
