#include "learn/muon.h"

#include <algorithm>
#include <cmath>

#include "ATen/ops/stack.h"
#include "c10/core/GradMode.h"

namespace agon {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kUpdateRms = 0.2;

// A Newton-Schulz step is X <- aX + (bG + cG^2)X, where G = XX^T.
constexpr int kNewtonSchulzSteps = 5;
constexpr double kNewtonSchulzA = 3.4445;
constexpr double kNewtonSchulzB = -4.7750;
constexpr double kNewtonSchulzC = 2.0315;

// Keeps each matrix's singular vectors, and moves its singular values near 1.
at::Tensor Orthogonalize(const at::Tensor& matrices) {
  if (matrices.size(1) > matrices.size(2)) return Orthogonalize(matrices.mT()).mT();
  const at::Tensor norms = matrices.square().sum({1, 2}, /*keepdim=*/true).sqrt_();
  at::Tensor result = matrices.div(norms.add_(1e-7));
  for (int step = 0; step < kNewtonSchulzSteps; ++step) {
    const at::Tensor gram = result.bmm(result.mT());
    const at::Tensor polynomial = gram.baddbmm(gram, gram, kNewtonSchulzB, kNewtonSchulzC);
    result = result.baddbmm(polynomial, result, kNewtonSchulzA);
  }
  return result;
}

}  // namespace

Muon::Muon(const TorchTensors& parameters, const TensorMap& state) {
  for (const auto& [name, parameter] : parameters) {
    Group& group = groups_[parameter.sizes().vec()];
    group.names.push_back(name);
    group.parameters.push_back(parameter);
  }
  for (auto& [shape, group] : groups_) {
    std::vector<at::Tensor> momenta;
    momenta.reserve(group.names.size());
    for (const std::string& name : group.names) {
      momenta.push_back(LoadMoment(state, "momentum." + name, parameters.at(name)));
    }
    group.momenta = at::stack(momenta);
  }
}

void Muon::Step(const at::Tensor& learning_rate, double weight_decay) {
  const c10::NoGradGuard no_grad;
  const at::Tensor kept = learning_rate.mul(-weight_decay).add_(1);
  for (const auto& [shape, group] : groups_) {
    const at::Tensor gradients = at::stack(TakeGradients(group.parameters));
    group.momenta.lerp_(gradients, 1 - kMomentum);
    const at::Tensor updates = Orthogonalize(gradients.lerp(group.momenta, kMomentum).flatten(2));
    const double scale = kUpdateRms * std::sqrt(std::max(updates.size(1), updates.size(2)));
    for (int64_t i = 0; i < std::ssize(group.parameters); ++i) {
      group.parameters[i].mul_(kept).addcmul_(updates[i].reshape(shape), learning_rate, -scale);
    }
  }
}

TensorMap Muon::State() const {
  TensorMap state;
  for (const auto& [shape, group] : groups_) {
    for (int64_t i = 0; i < std::ssize(group.names); ++i) {
      state["momentum." + group.names[i]] = FromTorch(group.momenta[i]);
    }
  }
  return state;
}

}  // namespace agon
