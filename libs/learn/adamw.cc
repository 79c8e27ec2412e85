#include "learn/adamw.h"

#include "ATen/ops/_fused_adamw.h"
#include "ATen/ops/full.h"
#include "c10/core/GradMode.h"

namespace agon {
namespace {

constexpr double kFirstMomentDecay = 0.9;
constexpr double kSecondMomentDecay = 0.999;
constexpr double kEpsilon = 1e-8;

}  // namespace

AdamW::AdamW(const TorchTensors& parameters, const TensorMap& state, int64_t steps)
    // The kernel wants a float. It stops counting at 2^24, long after Adam's corrections are 1.
    : steps_(at::full({}, steps, parameters.begin()->second.options())) {
  for (const auto& [name, parameter] : parameters) {
    Group& group = parameter.dim() > 1 ? matrices_ : vectors_;
    group.names.push_back(name);
    group.parameters.push_back(parameter);
    group.first_moments.push_back(LoadMoment(state, "exp_avg." + name, parameter));
    group.second_moments.push_back(LoadMoment(state, "exp_avg_sq." + name, parameter));
  }
}

void AdamW::Step(const at::Tensor& learning_rate, double weight_decay) {
  const c10::NoGradGuard no_grad;
  steps_.add_(1);
  StepGroup(matrices_, learning_rate, weight_decay);
  StepGroup(vectors_, learning_rate, /*weight_decay=*/0);
}

void AdamW::StepGroup(const Group& group, const at::Tensor& learning_rate,
                      double weight_decay) const {
  const std::vector<at::Tensor> steps(group.parameters.size(), steps_);
  at::_fused_adamw_(group.parameters, TakeGradients(group.parameters), group.first_moments,
                    group.second_moments, /*max_exp_avg_sqs=*/{}, steps, learning_rate,
                    kFirstMomentDecay, kSecondMomentDecay, weight_decay, kEpsilon,
                    /*amsgrad=*/false, /*maximize=*/false);
}

TensorMap AdamW::State() const {
  TensorMap state;
  for (const Group* group : {&matrices_, &vectors_}) {
    for (size_t i = 0; i < group->names.size(); ++i) {
      state["exp_avg." + group->names[i]] = FromTorch(group->first_moments[i]);
      state["exp_avg_sq." + group->names[i]] = FromTorch(group->second_moments[i]);
    }
  }
  return state;
}

}  // namespace agon
