#pragma once

#include <vector>

namespace agon {

// Each player's probabilities.
struct MatrixEquilibrium {
  std::vector<double> rows;
  std::vector<double> columns;
};

// An equilibrium of the zero-sum game in which the column player pays `payoffs[row][column]`. The
// matrix is not empty. It is found by the simplex method, so an action that is not needed gets 0.
MatrixEquilibrium SolveZeroSum(const std::vector<std::vector<double>>& payoffs);

}  // namespace agon
