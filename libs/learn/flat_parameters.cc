#include "learn/flat_parameters.h"

#include <algorithm>

#include "ATen/ops/_fused_adam.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/full.h"
#include "ATen/ops/rsub.h"
#include "ATen/ops/zeros_like.h"

namespace agon {
namespace {

constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.999;

// Always a copy, in LibTorch's own memory: how sums are rounded depends on its alignment.
template <typename T>
at::Tensor Copy(std::span<const T> values, at::Device device) {
  const at::Tensor copy = at::empty({std::ssize(values)}, c10::CppTypeToScalarType<T>::value);
  std::ranges::copy(values, copy.mutable_data_ptr<T>());
  return device.is_cpu() ? copy : copy.to(device);
}

}  // namespace

at::Tensor ToDevice(std::span<const float> values, at::Device device) {
  return Copy(values, device);
}

at::Tensor ToDevice(std::span<const int64_t> values, at::Device device) {
  return Copy(values, device);
}

void ToHost(const at::Tensor& tensor, std::vector<float>& values) {
  const at::Tensor plain = (tensor.is_cpu() ? tensor : tensor.cpu()).contiguous();
  const auto* first = plain.const_data_ptr<float>();
  values.assign(first, first + plain.numel());
}

std::vector<LayerView> ViewLayers(const at::Tensor& flat, const SmallShape& shape) {
  std::vector<LayerView> views;
  for (const SmallShape::Layer& layer : shape.layers()) {
    views.push_back(
        {flat.slice(0, layer.offset, layer.biases()).view({layer.inputs, layer.outputs}),
         flat.slice(0, layer.biases(), layer.end())});
  }
  return views;
}

// tanh(x) is 2 sigmoid(2x) - 1. LibTorch's own tanh is MKL's, which is slow on AMD's CPUs.
at::Tensor Tanh(const at::Tensor& x) { return at::rsub(x.add_(x).sigmoid_(), -1, /*alpha=*/-2); }

FlatParameters::FlatParameters(std::span<const float> weights, const AgentModel& model,
                               at::Device device)
    : values_(ToDevice(weights, device)),
      gradients_(at::zeros_like(values_)),
      step_(at::full({}, model.optimizer_steps, values_.options())),
      steps_(model.optimizer_steps) {
  const bool fresh = model.optimizer_steps == 0;
  first_moments_ = fresh ? at::zeros_like(values_) : ToDevice(model.first_moments, device);
  second_moments_ = fresh ? at::zeros_like(values_) : ToDevice(model.second_moments, device);
}

void FlatParameters::Step(double learning_rate, double epsilon, double max_norm) {
  step_.fill_(++steps_);
  const at::Tensor excess = gradients_.dot(gradients_).sqrt_().div_(max_norm).clamp_min_(1);
  at::_fused_adam_(values_, gradients_, first_moments_, second_moments_, {}, step_, learning_rate,
                   kBeta1, kBeta2, /*weight_decay=*/0, epsilon, /*amsgrad=*/false,
                   /*maximize=*/false, /*grad_scale=*/excess);
}

void FlatParameters::SaveOptimizer(AgentModel& model) const {
  model.optimizer_steps = steps_;
  if (steps_ == 0) return;
  ToHost(first_moments_, model.first_moments);
  ToHost(second_moments_, model.second_moments);
}

}  // namespace agon
