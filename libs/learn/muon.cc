#include "learn/muon.h"

#include <algorithm>
#include <cmath>

#include "ATen/ops/empty.h"
#include "ATen/ops/stack.h"
#include "c10/core/GradMode.h"
#include "math/dense.h"

namespace agon {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kUpdateRms = 0.2;

// A Newton-Schulz step is X <- (a + bG + cG^2)X, where G = XX^T.
constexpr int kNewtonSchulzSteps = 5;
constexpr double kNewtonSchulzA = 3.4445;
constexpr double kNewtonSchulzB = -4.7750;
constexpr double kNewtonSchulzC = 2.0315;

// On a CPU, LibTorch's BLAS takes three times as long over such small matrices.
at::Tensor Products(const at::Tensor& left, const at::Tensor& right) {
  if (!left.is_cpu()) return left.bmm(right);
  const at::Tensor first = left.contiguous();
  const at::Tensor second = right.contiguous();
  const auto rows = static_cast<int>(first.size(1));
  const auto depth = static_cast<int>(first.size(2));
  const auto columns = static_cast<int>(second.size(2));
  at::Tensor products = at::empty({first.size(0), rows, columns}, at::kFloat);
  for (int64_t i = 0; i < first.size(0); ++i) {
    Multiply({.left = first.const_data_ptr<float>() + i * rows * depth,
              .right = second.const_data_ptr<float>() + i * depth * columns,
              .out = products.mutable_data_ptr<float>() + i * rows * columns,
              .rows = rows,
              .depth = depth,
              .columns = columns});
  }
  return products;
}

// Keeps each matrix's singular vectors, and moves its singular values near 1.
at::Tensor Orthogonalize(const at::Tensor& matrices) {
  if (matrices.size(1) > matrices.size(2)) return Orthogonalize(matrices.mT()).mT();
  const at::Tensor norms = matrices.square().sum({1, 2}, /*keepdim=*/true).sqrt_();
  const at::Tensor start = matrices.div(norms.add_(1e-7));
  // Each step multiplies X by a small square matrix, so the steps are taken on those alone.
  at::Tensor gram = Products(start, start.mT());
  at::Tensor total;
  for (int step = 0; step < kNewtonSchulzSteps; ++step) {
    const at::Tensor factor = Products(gram, gram).mul_(kNewtonSchulzC).add_(gram, kNewtonSchulzB);
    factor.diagonal(0, 1, 2).add_(kNewtonSchulzA);
    total = step == 0 ? factor : Products(factor, total);
    if (step + 1 < kNewtonSchulzSteps) gram = Products(Products(factor, gram), factor);
  }
  return Products(total, start);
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
