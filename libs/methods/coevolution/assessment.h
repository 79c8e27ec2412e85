#pragma once

// The champion matrix: every champion of one side against every champion of the other.

#include <vector>

#include "math/interval.h"
#include "methods/coevolution/series.h"

namespace agon::coevolution {

// A larger matrix, or cross-play, takes this many a side.
inline constexpr int kMostMatrixRows = 20;

// By row, column and episode. All cells play the same episodes.
using Matrix = std::vector<std::vector<std::vector<double>>>;

// One row, from a SeriesTask's result.
absl::StatusOr<Matrix::value_type> ReadWins(Side side, const v1::TaskResult& result, int columns,
                                            int episodes);

// {mean, low, high} for each cell.
Json CellIntervals(const Matrix& matrix);

// How much more often a later champion of `side` wins than an earlier one, against opponents that
// came before the later one. Rows are its champions and columns the other side's, oldest first. The
// interval is over episodes. Needs two rows.
Interval Progress(Side side, const Matrix& wins);

}  // namespace agon::coevolution
