#pragma once

#include <cstdint>
#include <vector>

#include "nn/parameters.h"

namespace agon {

// A convolution or a dense layer as inference runs it: output = weights * input + bias, with batch
// norm folded in.
struct FoldedLayer {
  std::vector<float> weights;  // One row an output channel.
  std::vector<float> bias;
};

FoldedLayer FoldLayer(const Layer& layer, const TensorMap& weights);

// By layer: whether int8 inference holds its result in unsigned bytes. Bytes have no sign, and come
// only from other bytes. An output is never bytes, and a dense one is computed from fp32.
std::vector<bool> LayersInBytes(const Graph& graph);

// Weights as integers, and for each output channel the size of one step.
struct QuantizedWeights {
  std::vector<int8_t> values;
  std::vector<float> scales;
};

// Uses 7 bits. CPUs without VNNI add pairs of 8-bit products in 16 bits, which 7-bit weights cannot
// overflow, so every CPU computes the same sums.
//
// Each run of `taps` weights reads neighbouring cells of one channel, which tend to be alike. So a
// run is rounded to keep its sum, and its errors cancel instead of shifting the output.
QuantizedWeights QuantizeWeights(const FoldedLayer& layer, size_t taps);

}  // namespace agon
