#include "inference/folding.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace agon {

FoldedLayer FoldLayer(const Layer& layer, const TensorMap& weights) {
  const auto part = [&](const char* suffix) -> const std::vector<float>& {
    return weights.at(layer.name + suffix).values;
  };
  if (layer.dense()) return {part(".weight"), part(".bias")};

  FoldedLayer folded{part(".conv.weight"), part(".norm.bias")};
  const size_t width = folded.weights.size() / layer.outputs;
  for (size_t row = 0; row < folded.bias.size(); ++row) {
    const float gain =
        part(".norm.weight")[row] / std::sqrt(part(".norm.running_var")[row] + kBatchNormEpsilon);
    for (float& weight : std::span(folded.weights).subspan(row * width, width)) weight *= gain;
    folded.bias[row] -= gain * part(".norm.running_mean")[row];
  }
  return folded;
}

QuantizedWeights QuantizeWeights(const FoldedLayer& layer) {
  constexpr float kLargestStep = 63;
  QuantizedWeights quantized;
  const size_t width = layer.weights.size() / layer.bias.size();
  for (size_t row = 0; row < layer.bias.size(); ++row) {
    const auto weights = std::span(layer.weights).subspan(row * width, width);
    float largest = 1e-12F;
    for (const float weight : weights) largest = std::max(largest, std::abs(weight));
    const float scale = largest / kLargestStep;
    quantized.scales.push_back(scale);
    for (const float weight : weights) {
      quantized.values.push_back(static_cast<int8_t>(std::lround(weight / scale)));
    }
  }
  return quantized;
}

}  // namespace agon
