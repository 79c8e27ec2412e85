#pragma once

// For files in this folder only: other code stays clear of LibTorch's headers.

#include <map>
#include <span>
#include <string>

#include "ATen/core/Tensor.h"
#include "agon/game.h"
#include "inference/safetensors.h"

namespace agon {

using TorchTensors = std::map<std::string, at::Tensor>;

// A copy on `device`. Four-dimensional tensors are laid out channels-last.
at::Tensor ToTorch(const Tensor& tensor, at::Device device);

Tensor FromTorch(const at::Tensor& tensor);

// An optimiser's tensor for `parameter`: zeros if `state` is empty. Throws if it does not fit.
at::Tensor LoadMoment(const TensorMap& state, const std::string& name, const at::Tensor& parameter);

// Encoded positions as a convolution's input, laid out channels-last. They travel as bytes.
at::Tensor ToPlanes(const GameInfo& game, std::span<const uint8_t> encodings, at::Device device,
                    at::ScalarType type);

// A dense layer's input, from a convolution's output or another dense layer's.
at::Tensor ToRows(const at::Tensor& activations);

}  // namespace agon
