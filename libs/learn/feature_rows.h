#pragma once

#include <span>
#include <vector>

#include "agon/world.h"

namespace agon {

// Observations, one after another: a sparse matrix.
struct FeatureRows {
  Features features;
  // Where each row's features start, and then where the last one's end.
  std::vector<int> starts = {0};

  int size() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const Feature> operator[](int row) const {
    return std::span(features).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  void EndRow() { starts.push_back(static_cast<int>(features.size())); }

  FeatureRows Select(std::span<const int> rows) const;
  FeatureRows Transposed(int columns) const;
};

}  // namespace agon
