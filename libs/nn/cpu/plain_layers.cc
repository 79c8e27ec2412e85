#include "nn/cpu/plain_layers.h"

#include <algorithm>

#include "nn/small/kernels.h"

namespace agon {
namespace {

void Pool(std::span<const float> cells, std::span<float> means) {
  const float share = static_cast<float>(means.size()) / static_cast<float>(cells.size());
  std::ranges::fill(means, 0.0F);
  for (size_t first = 0; first < cells.size(); first += means.size()) {
    for (size_t i = 0; i < means.size(); ++i) means[i] += share * cells[first + i];
  }
}

void Spread(std::span<const float> vectors, std::span<float> cells) {
  for (size_t first = 0; first < cells.size(); first += vectors.size()) {
    std::ranges::copy(vectors, cells.subspan(first).begin());
  }
}

}  // namespace

void RunPlainLayer(const Layer& layer, const TensorMap& weights, std::span<const float> input,
                   std::span<const float> addend, std::span<float> result) {
  if (layer.operation == Operation::kGlobalPool) {
    Pool(input, result);
  } else if (layer.operation == Operation::kBroadcast) {
    Spread(input, result);
  } else {
    const std::vector<float>& gains = weights.at(layer.name + ".weight").values;
    const std::vector<float>& biases = weights.at(layer.name + ".bias").values;
    for (size_t first = 0; first < result.size(); first += gains.size()) {
      const std::span<float> row = result.subspan(first, gains.size());
      Standardize(input.subspan(first, gains.size()), row);
      ScaleAndShift(row, gains.data(), biases.data(), row.data());
    }
  }
  AddAndActivate(addend.data(), layer.activation, result);
}

}  // namespace agon
