#pragma once

#include <cstdint>

#include "training/torch_tensors.h"

namespace agon {

// Adam with decoupled weight decay. LibTorch's own saves its state by memory address; this one
// saves it by name, so that checkpoints are reproducible.
class AdamW {
 public:
  // `state` is empty, or comes from State() after `steps` steps. Throws if it does not fit.
  AdamW(const TorchTensors& parameters, const TensorMap& state, int64_t steps);

  // Applies and clears the parameters' gradients. Biases and batch-norm gains do not decay.
  void Step(double learning_rate, double weight_decay);

  TensorMap State() const;
  int64_t steps() const { return steps_; }

 private:
  struct Slot {
    at::Tensor parameter;
    at::Tensor first_moment;
    at::Tensor second_moment;
  };

  std::map<std::string, Slot> slots_;
  int64_t steps_;
};

}  // namespace agon
