#pragma once

// For files in this folder only: other code stays clear of LibTorch's headers.

#include <map>
#include <string>

#include "ATen/core/Tensor.h"
#include "inference/safetensors.h"

namespace agon {

using TorchTensors = std::map<std::string, at::Tensor>;

// A copy on `device`. Four-dimensional tensors are laid out channels-last.
at::Tensor ToTorch(const Tensor& tensor, at::Device device);

Tensor FromTorch(const at::Tensor& tensor);

}  // namespace agon
