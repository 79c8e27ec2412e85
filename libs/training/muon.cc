#include "training/muon.h"

#include <algorithm>
#include <cmath>

#include "c10/core/GradMode.h"

namespace agon {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kUpdateRms = 0.2;

// Keeps the singular vectors, and moves each singular value near 1 by five Newton-Schulz steps.
at::Tensor Orthogonalize(const at::Tensor& matrix) {
  if (matrix.size(0) > matrix.size(1)) return Orthogonalize(matrix.t()).t();
  at::Tensor result = matrix.div(matrix.square().sum().sqrt_().add_(1e-7));
  for (int step = 0; step < 5; ++step) {
    const at::Tensor gram = result.mm(result.t());
    result = result.addmm(gram.addmm(gram, gram, -4.7750, 2.0315), result, 3.4445);
  }
  return result;
}

}  // namespace

Muon::Muon(const TorchTensors& parameters, const TensorMap& state) {
  for (const auto& [name, parameter] : parameters) {
    slots_[name] = {parameter, LoadMoment(state, "momentum." + name, parameter)};
  }
}

void Muon::Step(double learning_rate, double weight_decay) {
  const c10::NoGradGuard no_grad;
  for (auto& [name, slot] : slots_) {
    const at::Tensor gradient = std::move(slot.parameter.mutable_grad());
    slot.parameter.mutable_grad().reset();
    slot.momentum.lerp_(gradient, 1 - kMomentum);
    const at::Tensor update = Orthogonalize(gradient.lerp(slot.momentum, kMomentum).flatten(1));
    const double scale = kUpdateRms * std::sqrt(std::max(update.size(0), update.size(1)));
    slot.parameter.mul_(1 - learning_rate * weight_decay)
        .add_(update.reshape(slot.parameter.sizes()), -learning_rate * scale);
  }
}

TensorMap Muon::State() const {
  TensorMap state;
  for (const auto& [name, slot] : slots_) state["momentum." + name] = FromTorch(slot.momentum);
  return state;
}

}  // namespace agon
