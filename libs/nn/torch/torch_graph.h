#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "nn/graph.h"
#include "nn/torch/torch_tensors.h"

// A graph's layers on LibTorch. A board is [position, channel, row, column], and a vector is
// [position, channel]. For files in nn/torch and learn only: other code stays clear of LibTorch's
// headers.

namespace agon {

// Gives a layer's result. `addend` is undefined if the layer has none.
using LayerRunner =
    absl::FunctionRef<at::Tensor(LayerId id, const at::Tensor& input, const at::Tensor& addend)>;

// Runs the layers in order. Returns the results of those that hold an output, by layer; the others
// are freed as soon as they have been read.
std::vector<at::Tensor> WalkGraph(const Graph& graph, const at::Tensor& input, LayerRunner run);

// What ApplyOperation needs among the weights, beside the graph's parameters.
TorchTensors ConstantsOf(const Graph& graph, at::Device device);

// A layer's operation, other than a GRU's, computed in `type`. In training, a convolution
// normalises by the batch's own statistics, and updates the running ones.
at::Tensor ApplyOperation(const Graph& graph, const Layer& layer, const TorchTensors& weights,
                          const at::Tensor& input, at::ScalarType type, bool training);

// activation(result + addend). It may overwrite `result`.
at::Tensor Activate(const Layer& layer, const at::Tensor& result, const at::Tensor& addend);

// [position, count], from what WalkGraph gave.
at::Tensor SelectOutput(const Graph& graph, std::string_view name,
                        std::span<const at::Tensor> results);

}  // namespace agon
