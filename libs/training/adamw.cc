#include "training/adamw.h"

#include <cmath>

#include "c10/core/GradMode.h"

namespace agon {
namespace {

constexpr double kFirstMomentDecay = 0.9;
constexpr double kSecondMomentDecay = 0.999;
constexpr double kEpsilon = 1e-8;

}  // namespace

AdamW::AdamW(const TorchTensors& parameters, const TensorMap& state, int64_t steps)
    : steps_(steps) {
  for (const auto& [name, parameter] : parameters) {
    slots_[name] = {parameter, LoadMoment(state, "exp_avg." + name, parameter),
                    LoadMoment(state, "exp_avg_sq." + name, parameter)};
  }
}

void AdamW::Step(double learning_rate, double weight_decay) {
  const c10::NoGradGuard no_grad;
  ++steps_;
  const double first_correction = 1 - std::pow(kFirstMomentDecay, steps_);
  const double second_correction = 1 - std::pow(kSecondMomentDecay, steps_);
  for (auto& [name, slot] : slots_) {
    const at::Tensor gradient = std::move(slot.parameter.mutable_grad());
    slot.parameter.mutable_grad().reset();
    slot.first_moment.lerp_(gradient, 1 - kFirstMomentDecay);
    slot.second_moment.mul_(kSecondMomentDecay)
        .addcmul_(gradient, gradient, 1 - kSecondMomentDecay);
    if (slot.parameter.dim() > 1) slot.parameter.mul_(1 - learning_rate * weight_decay);
    slot.parameter.addcdiv_(slot.first_moment,
                            slot.second_moment.div(second_correction).sqrt_().add_(kEpsilon),
                            -learning_rate / first_correction);
  }
}

TensorMap AdamW::State() const {
  TensorMap state;
  for (const auto& [name, slot] : slots_) {
    state["exp_avg." + name] = FromTorch(slot.first_moment);
    state["exp_avg_sq." + name] = FromTorch(slot.second_moment);
  }
  return state;
}

}  // namespace agon
