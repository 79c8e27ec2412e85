#pragma once

#include <span>
#include <vector>

#include "agon/world.h"

namespace agon {

// A small network's input: either every value, or only those that are not 0.
struct Observation {
  std::span<const float> values;
  std::span<const Feature> features;

  bool dense() const { return !values.empty(); }
};

// Observations of one kind and size, one after another.
class ObservationRows {
 public:
  int size() const { return static_cast<int>(starts_.size()) - 1; }
  bool dense() const { return !values_.empty(); }

  Observation operator[](int row) const {
    const size_t first = starts_[row];
    const size_t count = starts_[row + 1] - first;
    if (dense()) return {.values = std::span(values_).subspan(first, count)};
    return {.features = std::span(features_).subspan(first, count)};
  }

  void Append(const Observation& observation) {
    values_.insert(values_.end(), observation.values.begin(), observation.values.end());
    features_.insert(features_.end(), observation.features.begin(), observation.features.end());
    starts_.push_back(static_cast<int>(values_.size() + features_.size()));
  }

  // Keeps its memory.
  void DropFirst(int rows) {
    const int dropped = starts_[rows];
    if (dense()) {
      values_.erase(values_.begin(), values_.begin() + dropped);
    } else {
      features_.erase(features_.begin(), features_.begin() + dropped);
    }
    starts_.erase(starts_.begin(), starts_.begin() + rows);
    for (int& start : starts_) start -= dropped;
  }
  void Clear() { DropFirst(size()); }

  // Those of all rows. One of the two is empty.
  std::span<const float> values() const { return values_; }
  std::span<const Feature> features() const { return features_; }
  // Where each row starts in them, and then where the last one ends.
  std::span<const int> starts() const { return starts_; }

 private:
  std::vector<float> values_;
  Features features_;
  std::vector<int> starts_ = {0};
};

}  // namespace agon
