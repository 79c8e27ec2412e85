#pragma once

#include <cstdint>
#include <vector>

#include "nn/torch/torch_tensors.h"

namespace agon {

// Adam with decoupled weight decay, in LibTorch's fused kernel. LibTorch's own optimiser saves its
// state by memory address; this one saves it by name, so that checkpoints are reproducible.
class AdamW {
 public:
  // `state` is empty, or comes from State() after `steps` steps. Throws if it does not fit.
  AdamW(const TorchTensors& parameters, const TensorMap& state, int64_t steps);

  // Applies and clears the parameters' gradients. Biases and batch-norm gains do not decay. The
  // rate and the count of steps are on the device, so that a CUDA graph can repeat the step.
  void Step(const at::Tensor& learning_rate, double weight_decay);

  TensorMap State() const;

 private:
  // Parameters that one kernel updates.
  struct Group {
    std::vector<std::string> names;
    std::vector<at::Tensor> parameters;
    std::vector<at::Tensor> first_moments;
    std::vector<at::Tensor> second_moments;
  };

  void StepGroup(const Group& group, const at::Tensor& learning_rate, double weight_decay) const;

  Group matrices_;
  Group vectors_;
  at::Tensor steps_;
};

}  // namespace agon
