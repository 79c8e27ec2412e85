#include "solvers/matrix_game.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "solvers/tabular_game.h"

namespace agon {
namespace {

constexpr double kTolerance = 1e-9;

// The column player's linear program: maximise the sum of y, with A y <= 1 and y >= 0, where A is
// the payoffs moved into [1, 2]. The row player's is its dual. Variable j < columns is y[j], and
// the others are the rows' slacks. Pivots follow Bland's rule, which cannot cycle.
class Tableau {
 public:
  explicit Tableau(const std::vector<std::vector<double>>& payoffs)
      : rows_(payoffs.size()), columns_(payoffs[0].size()), basis_(rows_) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const std::vector<double>& row : payoffs) {
      least = std::min(least, std::ranges::min(row));
      most = std::max(most, std::ranges::max(row));
    }
    const double scale = most > least ? most - least : 1;
    cells_.assign(rows_ + 1, std::vector<double>(columns_ + rows_ + 1));
    for (size_t i = 0; i < rows_; ++i) {
      for (size_t j = 0; j < columns_; ++j) cells_[i][j] = 1 + (payoffs[i][j] - least) / scale;
      cells_[i][columns_ + i] = 1;
      cells_[i].back() = 1;
    }
    std::fill_n(objective().begin(), columns_, -1);
    std::iota(basis_.begin(), basis_.end(), columns_);
  }

  MatrixEquilibrium Solve() {
    while (const std::optional<size_t> entering = Entering()) Pivot(Leaving(*entering), *entering);
    MatrixEquilibrium solution{std::vector<double>(rows_), std::vector<double>(columns_)};
    const auto cleaned = [](double weight) { return weight > kTolerance ? weight : 0; };
    for (size_t i = 0; i < rows_; ++i) {
      solution.rows[i] = cleaned(objective()[columns_ + i]);
      if (basis_[i] < columns_) solution.columns[basis_[i]] = cleaned(cells_[i].back());
    }
    Normalize(solution.rows);
    Normalize(solution.columns);
    return solution;
  }

 private:
  std::vector<double>& objective() { return cells_.back(); }

  // The first variable that would raise the objective.
  std::optional<size_t> Entering() {
    for (size_t j = 0; j < columns_ + rows_; ++j) {
      if (objective()[j] < -kTolerance) return j;
    }
    return std::nullopt;
  }

  // The row whose limit that variable reaches first. There is one, since the program is bounded.
  size_t Leaving(size_t entering) const {
    size_t leaving = 0;
    double least_ratio = HUGE_VAL;
    for (size_t i = 0; i < rows_; ++i) {
      if (cells_[i][entering] <= kTolerance) continue;
      const double ratio = cells_[i].back() / cells_[i][entering];
      const bool tied = std::abs(ratio - least_ratio) <= kTolerance;
      if (tied ? basis_[i] > basis_[leaving] : ratio > least_ratio) continue;
      leaving = i;
      least_ratio = ratio;
    }
    return leaving;
  }

  void Pivot(size_t row, size_t column) {
    const double pivot = cells_[row][column];
    for (double& cell : cells_[row]) cell /= pivot;
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (i == row) continue;
      const double factor = cells_[i][column];
      for (size_t j = 0; j < cells_[i].size(); ++j) cells_[i][j] -= factor * cells_[row][j];
    }
    basis_[row] = column;
  }

  size_t rows_;
  size_t columns_;
  // A row for each constraint, and then the objective's. Each ends with its right-hand side.
  std::vector<std::vector<double>> cells_;
  // By constraint, the variable that it solves for.
  std::vector<size_t> basis_;
};

}  // namespace

MatrixEquilibrium SolveZeroSum(const std::vector<std::vector<double>>& payoffs) {
  return Tableau(payoffs).Solve();
}

}  // namespace agon
