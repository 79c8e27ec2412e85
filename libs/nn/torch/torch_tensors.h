#pragma once

// For files in nn/torch and learn only: other code stays clear of LibTorch's headers.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ATen/core/Tensor.h"
#include "nn/safetensors.h"

namespace agon {

using TorchTensors = std::map<std::string, at::Tensor>;

// A copy on `device`. Four-dimensional tensors are laid out channels-last.
at::Tensor ToTorch(const Tensor& tensor, at::Device device);

Tensor FromTorch(const at::Tensor& tensor);

// An optimiser's tensor for `parameter`: zeros if `state` is empty. Throws if it does not fit.
at::Tensor LoadMoment(const TensorMap& state, const std::string& name, const at::Tensor& parameter);

// Clears the parameters' gradients, and returns them.
std::vector<at::Tensor> TakeGradients(std::span<const at::Tensor> parameters);

// Zeros in the host's memory. For a GPU it is pinned, so that copies need not block.
at::Tensor HostBuffer(at::IntArrayRef shape, at::ScalarType type, at::Device device);

// A dense layer's input, from a convolution's output or another dense layer's.
at::Tensor ToRows(const at::Tensor& activations);

}  // namespace agon
