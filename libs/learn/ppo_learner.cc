#include "learn/ppo_learner.h"

#include <numeric>

#include "ATen/ops/addmm.h"
#include "ATen/ops/mm.h"
#include "ATen/ops/sum.h"
#include "ATen/ops/tanh_backward.h"
#include "base/random.h"
#include "c10/core/InferenceMode.h"
#include "learn/flat_parameters.h"
#include "learn/sparse_rows.h"
#include "math/simd.h"

namespace agon {
namespace {

constexpr double kPpoAdamEpsilon = 1e-5;

// An MLP within FlatParameters. Its backward pass is written out, since at these sizes building a
// graph costs more than the arithmetic.
class Mlp {
 public:
  Mlp(const FlatParameters& parameters, int64_t offset, const SmallShape& shape)
      : layers_(ViewLayers(parameters.values().slice(0, offset), shape)),
        gradients_(ViewLayers(parameters.gradients().slice(0, offset), shape)),
        inputs_(layers_.size()) {
    for (const LayerView& layer : layers_) transposed_.push_back(layer.weight.t());
  }

  at::Tensor Forward(const SparseRows& rows) {
    at::Tensor x = rows.Times(layers_[0].weight).add_(layers_[0].bias);
    for (size_t i = 1; i < layers_.size(); ++i) {
      inputs_[i] = Tanh(x);
      x = at::addmm(layers_[i].bias, inputs_[i], layers_[i].weight);
    }
    return x;
  }

  // From the gradient of the last Forward's output. `columns` is its input, transposed.
  void Backward(const SparseRows& columns, at::Tensor slope) {
    for (size_t i = layers_.size() - 1; i > 0; --i) {
      at::sum_out(gradients_[i].bias, slope, 0);
      at::mm_out(gradients_[i].weight, inputs_[i].t(), slope);
      slope = at::tanh_backward(slope.mm(transposed_[i]), inputs_[i]);
    }
    at::sum_out(gradients_[0].bias, slope, 0);
    gradients_[0].weight.copy_(columns.Times(slope));
  }

 private:
  std::vector<LayerView> layers_;
  std::vector<LayerView> gradients_;
  std::vector<at::Tensor> transposed_;
  std::vector<at::Tensor> inputs_;
};

std::vector<float> BothNetworks(const AgentModel& model) {
  std::vector<float> weights = model.policy.weights;
  weights.insert(weights.end(), model.helper.weights.begin(), model.helper.weights.end());
  return weights;
}

}  // namespace

struct PpoLearner::Impl {
  Impl(const AgentModel& model, const std::string& device_name)
      : device(device_name),
        shape(model.policy.shape),
        actor_size(std::ssize(model.policy.weights)),
        parameters(BothNetworks(model), model, device),
        actor(parameters, 0, shape),
        critic(parameters, actor_size, model.helper.shape) {}

  Losses Step(const FeatureRows& observations, std::span<const PpoStep> steps,
              const PpoOptions& options) {
    const SparseRows rows(observations, device);
    const SparseRows columns(observations.Transposed(shape.inputs), device);
    const at::Tensor logits = actor.Forward(rows).cpu();
    const at::Tensor values = critic.Forward(rows).cpu();
    const auto numbers = [](const at::Tensor& tensor) {
      return std::span(tensor.mutable_data_ptr<float>(), tensor.numel());
    };
    const Losses losses =
        DifferentiatePpo(steps, options.weights, numbers(logits), numbers(values));
    actor.Backward(columns, logits.to(device));
    critic.Backward(columns, values.to(device));
    parameters.Step(options.learning_rate, kPpoAdamEpsilon, options.max_gradient_norm);
    return losses;
  }

  at::Device device;
  SmallShape shape;
  int64_t actor_size;
  FlatParameters parameters;
  Mlp actor;
  Mlp critic;
};

PpoLearner::PpoLearner(const AgentModel& model, const std::string& device) {
  const c10::InferenceMode no_graph;
  impl_ = std::make_unique<Impl>(model, device);
}

PpoLearner::~PpoLearner() = default;

Losses PpoLearner::Update(const FeatureRows& observations, std::vector<PpoStep> steps,
                          const PpoOptions& options, uint64_t seed) {
  const c10::InferenceMode no_graph;
  const FlushDenormals flush;
  std::vector<float> values;
  ToHost(impl_->critic.Forward({observations, impl_->device}), values);
  EstimateAdvantages(values, options.gamma, options.lambda, steps);

  Rng rng(seed);
  const int64_t size = std::ssize(steps);
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  const double share = 1.0 / (options.epochs * options.minibatches);
  Losses mean;
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    for (size_t i = size - 1; i > 0; --i) {
      const size_t other = rng.Below(i + 1);
      std::swap(order[i], order[other]);
      std::swap(steps[i], steps[other]);
    }
    for (int batch = 0; batch < options.minibatches; ++batch) {
      const int64_t first = size * batch / options.minibatches;
      const int64_t count = size * (batch + 1) / options.minibatches - first;
      const Losses losses = impl_->Step(observations.Select(std::span(order).subspan(first, count)),
                                        std::span(steps).subspan(first, count), options);
      mean.policy += share * losses.policy;
      mean.value += share * losses.value;
      mean.entropy += share * losses.entropy;
    }
  }
  return mean;
}

void PpoLearner::SavePolicy(AgentModel& model) const {
  ToHost(impl_->parameters.values().slice(0, 0, impl_->actor_size), model.policy.weights);
}

void PpoLearner::SaveAll(AgentModel& model) const {
  SavePolicy(model);
  ToHost(impl_->parameters.values().slice(0, impl_->actor_size), model.helper.weights);
  impl_->parameters.SaveOptimizer(model);
}

}  // namespace agon
