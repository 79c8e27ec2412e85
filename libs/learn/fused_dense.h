#pragma once

#include "nn/torch/torch_graph.h"

// Trains a board network's dense layers on a CPU with Agon's own products. LibTorch's BLAS takes
// three times as long over small matrices.
namespace agon {

// A large layer is left to LibTorch, which can share it among threads.
bool IsSmallDense(const Graph& graph, const Layer& layer);

// As ApplyOperation, for such a layer.
at::Tensor TrainSmallDense(const Layer& layer, const TorchTensors& weights,
                           const at::Tensor& input);

}  // namespace agon
