#pragma once

#include "training/torch_tensors.h"

namespace agon {

// Nesterov momentum with orthogonalised updates, for matrices and convolutions (Jordan and others,
// 2024). Updates are scaled to about the size of AdamW's, so that both can share a learning rate.
class Muon {
 public:
  // `state` is empty, or holds what State() gave. Throws if it does not fit.
  Muon(const TorchTensors& parameters, const TensorMap& state);

  // Applies and clears the parameters' gradients.
  void Step(double learning_rate, double weight_decay);

  TensorMap State() const;

 private:
  struct Slot {
    at::Tensor parameter;
    at::Tensor momentum;
  };

  std::map<std::string, Slot> slots_;
};

}  // namespace agon
