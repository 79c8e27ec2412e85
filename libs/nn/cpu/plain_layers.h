#pragma once

#include <span>

#include "nn/checkpoint.h"

namespace agon {

// The tensors that RunPlainLayer needs.
TensorMap PlainWeights(const Network& network);

// Runs a layer that multiplies by no matrix. Activations are laid
// out by cell, position and channel. `addend` is empty if the layer has none.
void RunPlainLayer(const Layer& layer, const TensorMap& weights, std::span<const float> input,
                   std::span<const float> addend, std::span<float> result);

}  // namespace agon
