#pragma once

#include <array>

#include "solvers/tabular_game.h"

// Two players who each draw one of several policies before the game, and keep to it.
namespace agon {

struct WeightedTable {
  double weight = 0;
  // One player's part of a PolicyTable.
  std::vector<double> slots;
};

// By player. Each player's weights sum to 1.
using TableMixture = std::array<std::vector<WeightedTable>, 2>;

// The one table that plays as the mixture does. By Kuhn's theorem there is one if each decision
// recalls the player's earlier ones. Otherwise ResourceExhausted, unless nobody has a choice to
// draw.
absl::StatusOr<PolicyTable> MergeMixture(const TabularGame& game, const TableMixture& mixture);

// Without such a table, a best response is told which policy was drawn, and the result is marked as
// an upper bound.
absl::StatusOr<ExactValues> EvaluateMixture(const TabularGame& game, const TableMixture& mixture,
                                            const std::stop_token& stop);

}  // namespace agon
