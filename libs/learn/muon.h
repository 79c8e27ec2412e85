#pragma once

#include <vector>

#include "nn/torch/torch_tensors.h"

namespace agon {

// Nesterov momentum with orthogonalised updates, for matrices and convolutions (Jordan and others,
// 2024). Updates are scaled to about the size of AdamW's, so that both can share a learning rate.
class Muon {
 public:
  // `state` is empty, or holds what State() gave. Throws if it does not fit.
  Muon(const TorchTensors& parameters, const TensorMap& state);

  // Applies and clears the parameters' gradients.
  void Step(const at::Tensor& learning_rate, double weight_decay);

  TensorMap State() const;

 private:
  // Parameters of one shape, which are orthogonalised in one batch of matrix products.
  struct Group {
    std::vector<std::string> names;
    std::vector<at::Tensor> parameters;
    at::Tensor momenta;  // Stacked.
  };

  std::map<std::vector<int64_t>, Group> groups_;  // By shape.
};

}  // namespace agon
