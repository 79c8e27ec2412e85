#pragma once

#include <vector>

#include "worlds/world.h"

namespace agon {

// Observations, one after another.
struct FeatureRows {
  Features features;
  // Where each one's features end.
  std::vector<size_t> ends;

  void EndRow() { ends.push_back(features.size()); }
  void Clear() {
    features.clear();
    ends.clear();
  }
};

}  // namespace agon
