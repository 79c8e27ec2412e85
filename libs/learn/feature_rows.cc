#include "learn/feature_rows.h"

#include <numeric>

namespace agon {

FeatureRows FeatureRows::Select(std::span<const int> rows) const {
  FeatureRows selected;
  for (const int row : rows) {
    const std::span<const Feature> source = (*this)[row];
    selected.features.insert(selected.features.end(), source.begin(), source.end());
    selected.EndRow();
  }
  return selected;
}

FeatureRows FeatureRows::Transposed(int columns) const {
  FeatureRows transposed{Features(features.size()), std::vector<int>(columns + 1)};
  std::vector<int>& places = transposed.starts;
  for (const Feature& feature : features) ++places[feature.index];
  std::partial_sum(places.begin(), places.end(), places.begin());
  // Each place moves back from its column's end to its start.
  for (int row = size(); row-- > 0;) {
    for (const Feature& feature : (*this)[row]) {
      transposed.features[--places[feature.index]] = {row, feature.value};
    }
  }
  return transposed;
}

}  // namespace agon
