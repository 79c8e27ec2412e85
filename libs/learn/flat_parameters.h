#pragma once

// For files in nn/torch and learn only: other code stays clear of LibTorch's headers.

#include <span>
#include <vector>

#include "ATen/core/Tensor.h"
#include "nn/profile.h"

namespace agon {

// Copies between the host and a device.
at::Tensor ToDevice(std::span<const float> values, at::Device device);
at::Tensor ToDevice(std::span<const int64_t> values, at::Device device);
void ToHost(const at::Tensor& tensor, std::vector<float>& values);

// Views of one layer in a flat tensor.
struct LayerView {
  at::Tensor weight;
  at::Tensor bias;
};

std::vector<LayerView> ViewLayers(const at::Tensor& flat, const SmallShape& shape);

// May overwrite `x`.
at::Tensor Tanh(const at::Tensor& x);

// All of an agent's trained weights in one tensor, so that a step of Adam is a few calls however
// many layers there are. With small networks, calls are most of the cost.
class FlatParameters {
 public:
  // `model` supplies the optimiser's state.
  FlatParameters(std::span<const float> weights, const AgentModel& model, at::Device device);

  const at::Tensor& values() const { return values_; }
  const at::Tensor& gradients() const { return gradients_; }

  // Scales the gradients down to `max_norm`, if they are longer, and applies them.
  void Step(double learning_rate, double epsilon, double max_norm);

  void SaveOptimizer(AgentModel& model) const;

 private:
  at::Tensor values_;
  at::Tensor gradients_;
  at::Tensor first_moments_;
  at::Tensor second_moments_;
  at::Tensor step_;
  int64_t steps_;
};

}  // namespace agon
