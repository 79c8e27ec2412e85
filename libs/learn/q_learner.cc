#include "learn/q_learner.h"

#include "ATen/ops/addmm.h"
#include "ATen/ops/gru_cell.h"
#include "ATen/ops/stack.h"
#include "ATen/ops/zeros_like.h"
#include "c10/core/GradMode.h"
#include "learn/flat_parameters.h"
#include "learn/sparse_rows.h"
#include "math/simd.h"

namespace agon {
namespace {

constexpr double kQAdamEpsilon = 1e-8;

// Leaves of the graph, whose gradients are added straight into the flat tensor.
std::vector<LayerView> Trainable(const FlatParameters& parameters, const SmallShape& shape) {
  std::vector<LayerView> layers = ViewLayers(parameters.values(), shape);
  const std::vector<LayerView> gradients = ViewLayers(parameters.gradients(), shape);
  for (size_t i = 0; i < layers.size(); ++i) {
    for (const auto part : {&LayerView::weight, &LayerView::bias}) {
      at::Tensor& leaf = layers[i].*part;
      leaf = leaf.detach().requires_grad_(true);
      leaf.mutable_grad() = gradients[i].*part;
    }
  }
  return layers;
}

// `seen` is [time, sequence, unit]. No gradient flows through the burn-in.
at::Tensor Recur(const LayerView& input, const LayerView& recall, const at::Tensor& seen,
                 const at::Tensor& continues, int64_t burn_in) {
  const at::Tensor input_weight = input.weight.t();
  const at::Tensor recall_weight = recall.weight.t();
  const std::vector<at::Tensor> times = seen.unbind(0);
  at::Tensor memory = at::zeros_like(times[0]);
  std::vector<at::Tensor> memories;
  for (int64_t time = 0; time < std::ssize(times); ++time) {
    const c10::AutoGradMode mode(c10::GradMode::is_enabled() && time >= burn_in);
    memories.push_back(
        at::gru_cell(times[time], memory, input_weight, recall_weight, input.bias, recall.bias));
    memory = memories.back().mul(continues[time]);
  }
  return at::stack(memories);
}

// [time, sequence, action]. `continues` is [time, sequence, 1].
at::Tensor ActionValues(const std::vector<LayerView>& layers, bool recurrent,
                        const SparseRows& rows, const at::Tensor& continues, int64_t burn_in) {
  const auto by_time = [&](const at::Tensor& x) {
    return x.view({continues.size(0), -1, x.size(1)});
  };
  at::Tensor x = Tanh(rows.Times(layers[0].weight).add(layers[0].bias));
  x = recurrent ? Recur(layers[1], layers[2], by_time(x), continues, burn_in).flatten(0, 1)
                : Tanh(at::addmm(layers[1].bias, x, layers[1].weight));
  return by_time(at::addmm(layers.back().bias, x, layers.back().weight));
}

}  // namespace

struct QLearner::Impl {
  Impl(const AgentModel& model, const std::string& device_name)
      : device(device_name),
        shape(model.policy.shape),
        parameters(model.policy.weights, model, device),
        target_values(ToDevice(model.helper.weights, device)),
        online(Trainable(parameters, shape)),
        target(ViewLayers(target_values, shape)) {}

  at::Device device;
  SmallShape shape;
  FlatParameters parameters;
  at::Tensor target_values;
  std::vector<LayerView> online;
  std::vector<LayerView> target;
};

QLearner::QLearner(const AgentModel& model, const std::string& device)
    : impl_(std::make_unique<Impl>(model, device)) {}

QLearner::~QLearner() = default;

double QLearner::Step(const Sequences& batch, const QOptions& options) {
  const FlushDenormals flush;
  const SparseRows rows(batch.observations, impl_->device);
  const auto by_time = [&](const auto& values) {
    return ToDevice(values, impl_->device).view({-1, batch.count, 1});
  };
  const at::Tensor continues = by_time(batch.continues);
  const auto values_of = [&](const std::vector<LayerView>& layers) {
    return ActionValues(layers, impl_->shape.recurrent, rows, continues, batch.burn_in);
  };
  const auto now = [&](const at::Tensor& x) { return x.slice(0, batch.burn_in, -1); };
  const auto next = [&](const at::Tensor& x) { return x.slice(0, batch.burn_in + 1); };

  const at::Tensor values = values_of(impl_->online);
  const at::Tensor later =
      next(values_of(impl_->target)).gather(2, next(values.detach()).argmax(2, /*keepdim=*/true));
  const at::Tensor targets =
      now(by_time(batch.rewards)).addcmul(now(continues), later, options.gamma);
  const at::Tensor loss =
      now(values).gather(2, now(by_time(batch.actions))).sub(targets).square().mean();
  impl_->parameters.gradients().zero_();
  loss.backward();
  impl_->parameters.Step(options.learning_rate, kQAdamEpsilon, options.max_gradient_norm);
  return loss.item<double>();
}

void QLearner::CopyToTarget() { impl_->target_values.copy_(impl_->parameters.values()); }

void QLearner::SavePolicy(AgentModel& model) const {
  ToHost(impl_->parameters.values(), model.policy.weights);
}

void QLearner::SaveAll(AgentModel& model) const {
  SavePolicy(model);
  ToHost(impl_->target_values, model.helper.weights);
  impl_->parameters.SaveOptimizer(model);
}

}  // namespace agon
