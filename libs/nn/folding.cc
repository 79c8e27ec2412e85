#include "nn/folding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace agon {
namespace {

constexpr float kLargestStep = 63;

// Rounds to the nearest integers, and then moves the closest calls until the sum is kept too.
void RoundKeepingSum(std::span<const float> weights, float scale, std::vector<int8_t>& values) {
  std::vector<float> errors;
  for (const float weight : weights) {
    values.push_back(static_cast<int8_t>(std::lround(weight / scale)));
    errors.push_back(weight / scale - static_cast<float>(values.back()));
  }
  const auto rounded = std::span(values).last(weights.size());
  const int64_t lost = std::lround(std::accumulate(errors.begin(), errors.end(), 0.0F));
  const int step = lost > 0 ? 1 : -1;
  for (int64_t left = std::abs(lost); left > 0; --left) {
    const auto closest =
        lost > 0 ? std::ranges::max_element(errors) : std::ranges::min_element(errors);
    *closest -= static_cast<float>(step);
    int8_t& value = rounded[closest - errors.begin()];
    if (std::abs(value + step) <= static_cast<int>(kLargestStep))
      value = static_cast<int8_t>(value + step);
  }
}

}  // namespace

FoldedLayer FoldLayer(const Layer& layer, const TensorMap& weights) {
  const auto part = [&](const char* suffix) -> const std::vector<float>& {
    return weights.at(layer.name + suffix).values;
  };
  if (layer.operation == Operation::kDense) return {part(".weight"), part(".bias")};

  FoldedLayer folded{part(".conv.weight"), part(".norm.bias")};
  const size_t width = folded.weights.size() / layer.shape.channels;
  for (size_t row = 0; row < folded.bias.size(); ++row) {
    const float gain =
        part(".norm.weight")[row] / std::sqrt(part(".norm.running_var")[row] + kNormEpsilon);
    for (float& weight : std::span(folded.weights).subspan(row * width, width)) weight *= gain;
    folded.bias[row] -= gain * part(".norm.running_mean")[row];
  }
  return folded;
}

std::vector<bool> LayersInBytes(const Graph& graph) {
  std::vector<bool> in_bytes(graph.size(), true);
  for (const Layer& layer : graph.layers()) {
    if (layer.holds_output && layer.operation == Operation::kDense) in_bytes[layer.input] = false;
  }
  for (LayerId id = 1; id < graph.size(); ++id) {
    const Layer& layer = graph[id];
    in_bytes[id] = in_bytes[id] && !layer.holds_output && layer.is_linear() &&
                   layer.activation == Activation::kRelu && in_bytes[layer.input] &&
                   (layer.addend == kNoLayer || in_bytes[layer.addend]);
  }
  return in_bytes;
}

QuantizedWeights QuantizeWeights(const FoldedLayer& layer, size_t taps) {
  QuantizedWeights quantized;
  const size_t width = layer.weights.size() / layer.bias.size();
  for (size_t row = 0; row < layer.bias.size(); ++row) {
    const auto weights = std::span(layer.weights).subspan(row * width, width);
    float largest = 1e-12F;
    for (const float weight : weights) largest = std::max(largest, std::abs(weight));
    const float scale = largest / kLargestStep;
    quantized.scales.push_back(scale);
    for (size_t at = 0; at < width; at += taps) {
      RoundKeepingSum(weights.subspan(at, taps), scale, quantized.values);
    }
  }
  return quantized;
}

}  // namespace agon
