#include "nn/cpu/plain_layers.h"

#include <algorithm>

#include "math/simd.h"
#include "nn/parameters.h"
#include "nn/small/kernels.h"

namespace agon {
namespace {

// Several cells are added at a time, so that no sum waits for the one before.
void Pool(std::span<const float> cells, std::span<float> means) {
  constexpr size_t kLeastStripe = 128;
  const size_t width = means.size();
  const size_t stripe = std::min(cells.size(), (kLeastStripe + width - 1) / width * width);
  thread_local Floats buffer;
  buffer.assign(stripe, 0);
  float* const sums = buffer.data();
  Vectorized([&](auto /*lanes*/) {
    for (size_t first = 0; first < cells.size(); first += stripe) {
      const size_t count = std::min(stripe, cells.size() - first);
      const float* const values = &cells[first];
      AGON_INDEPENDENT_ITERATIONS
      for (size_t i = 0; i < count; ++i) sums[i] += values[i];
    }
  });
  const float share = static_cast<float>(width) / static_cast<float>(cells.size());
  for (size_t i = 0; i < width; ++i) {
    float sum = 0;
    for (size_t at = i; at < stripe; at += width) sum += sums[at];
    means[i] = share * sum;
  }
}

void Gather(const Layer& layer, std::span<const float> input, std::span<float> result) {
  const size_t count = layer.indices.size();
  const size_t positions = result.size() / count;
  const size_t channels = layer.input_shape.channels;
  for (size_t i = 0; i < count; ++i) {
    const int index = layer.indices[i];
    // Spares a single position the divisions.
    const size_t first =
        positions == 1 ? index : index / channels * positions * channels + index % channels;
    for (size_t position = 0; position < positions; ++position) {
      result[position * count + i] = index == kNoIndex ? 0 : input[first + position * channels];
    }
  }
}

void Spread(std::span<const float> vectors, std::span<float> cells) {
  for (size_t first = 0; first < cells.size(); first += vectors.size()) {
    std::ranges::copy(vectors, cells.subspan(first).begin());
  }
}

}  // namespace

TensorMap PlainWeights(const Network& network) {
  TensorMap weights;
  for (const Layer& layer : network.graph.layers()) {
    if (layer.is_linear()) continue;
    for (const Parameter& parameter : ParametersOf(layer, network.graph.matrix_order())) {
      weights[parameter.name] = network.weights.at(parameter.name);
    }
  }
  return weights;
}

void RunPlainLayer(const Layer& layer, const TensorMap& weights, std::span<const float> input,
                   std::span<const float> addend, std::span<float> result) {
  if (layer.operation == Operation::kGlobalPool) {
    Pool(input, result);
  } else if (layer.operation == Operation::kBroadcast) {
    Spread(input, result);
  } else if (layer.operation == Operation::kGather) {
    Gather(layer, input, result);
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
