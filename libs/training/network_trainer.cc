#include "training/network_trainer.h"

#include <algorithm>

#include "ATen/ops/batch_norm.h"
#include "ATen/ops/conv2d.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/stack.h"
#include "ATen/ops/zeros.h"
#include "c10/core/GradMode.h"
#include "training/adamw.h"
#include "training/muon.h"

namespace agon {
namespace {

constexpr double kBatchNormMomentum = 0.1;

TorchTensors LoadWeights(const TensorMap& weights, at::Device device) {
  TorchTensors tensors;
  for (const auto& [name, tensor] : weights) {
    tensors[name] =
        ToTorch(tensor, device)
            .requires_grad_(!name.ends_with(".running_mean") && !name.ends_with(".running_var"));
  }
  return tensors;
}

// The weights of every layer but the last.
TorchTensors MuonsShare(const TorchTensors& weights, std::span<const Layer> layers) {
  TorchTensors share;
  for (const Layer& layer : layers.first(layers.size() - 1)) {
    share[layer.weight_name()] = weights.at(layer.weight_name());
  }
  return share;
}

TorchTensors TrainableExcept(TorchTensors tensors, const TorchTensors& taken) {
  std::erase_if(tensors, [&](const auto& entry) {
    return !entry.second.requires_grad() || taken.contains(entry.first);
  });
  return tensors;
}

}  // namespace

struct NetworkTrainer::Impl {
  Impl(const Checkpoint& checkpoint, const std::string& device_name, Arithmetic arithmetic,
       Optimizer optimizer)
      : game(checkpoint.game),
        layers(checkpoint.layers()),
        device(device_name),
        inner_type(arithmetic == Arithmetic::kBf16 ? at::kBFloat16 : at::kFloat),
        weights(LoadWeights(checkpoint.weights, device)),
        muons_share(optimizer == Optimizer::kMuon ? MuonsShare(weights, layers) : TorchTensors()),
        muon(muons_share, checkpoint.optimizer),
        adamw(TrainableExcept(weights, muons_share), checkpoint.optimizer, checkpoint.steps),
        loss_sums(at::zeros({2}, at::TensorOptions(device).dtype(at::kDouble))) {}

  at::Tensor Apply(const Layer& layer, const at::Tensor& input, bool training) const {
    const auto part = [&](const char* suffix) { return weights.at(layer.name + suffix); };
    const at::ScalarType type = &layer == &layers.back() ? at::kFloat : inner_type;
    if (layer.dense()) {
      return at::linear(ToRows(input).to(type), part(".weight").to(type), part(".bias").to(type));
    }
    const at::Tensor convolved = at::conv2d(input, part(".conv.weight").to(type), {}, /*stride=*/1,
                                            /*padding=*/layer.kernel / 2);
    return at::batch_norm(convolved, part(".norm.weight"), part(".norm.bias"),
                          part(".norm.running_mean"), part(".norm.running_var"), training,
                          kBatchNormMomentum, kBatchNormEpsilon, /*cudnn_enabled=*/true);
  }

  // Logits, and in the last column the value before its tanh.
  at::Tensor Run(std::span<const uint8_t> encodings, bool training) const {
    at::Tensor input = ToPlanes(game->info(), encodings, device, inner_type);
    at::Tensor previous_input;
    for (const Layer& layer : layers) {
      const at::Tensor output = Apply(layer, input, training);
      if (layer.residual) output.add_(previous_input);
      if (&layer != &layers.back()) output.relu_();
      previous_input = std::exchange(input, output);
    }
    return input;
  }

  std::shared_ptr<const Game> game;
  std::vector<Layer> layers;
  at::Device device;
  at::ScalarType inner_type;
  TorchTensors weights;
  TorchTensors muons_share;
  Muon muon;
  AdamW adamw;
  at::Tensor loss_sums;
  int64_t steps_taken = 0;
};

NetworkTrainer::NetworkTrainer(const Checkpoint& checkpoint, const std::string& device,
                               Arithmetic arithmetic, Optimizer optimizer)
    : impl_(std::make_unique<Impl>(checkpoint, device, arithmetic, optimizer)) {}

NetworkTrainer::~NetworkTrainer() = default;

void NetworkTrainer::Step(const Positions& batch, const StepOptions& options) {
  const auto size = static_cast<int64_t>(batch.size());
  const int64_t actions = impl_->game->info().num_actions;
  const at::Tensor policies = ToTorch({{size, actions}, batch.policies}, impl_->device);
  const at::Tensor values = ToTorch({{size}, batch.values}, impl_->device);

  const at::Tensor outputs = impl_->Run(batch.encodings, /*training=*/true);
  const at::Tensor logits = outputs.narrow(1, 0, actions).masked_fill(policies.lt(0), -1e4);
  const at::Tensor policy_loss = logits.log_softmax(1).mul(policies.clamp_min(0)).sum().div(-size);
  const at::Tensor value_loss = outputs.select(1, actions).tanh().sub(values).square().mean();
  policy_loss.add(value_loss, options.value_weight).backward();
  impl_->muon.Step(options.learning_rate, options.weight_decay);
  impl_->adamw.Step(options.learning_rate, options.weight_decay);

  impl_->loss_sums.add_(at::stack({policy_loss.detach(), value_loss.detach()}));
  ++impl_->steps_taken;
}

NetworkTrainer::Losses NetworkTrainer::MeanLosses() const {
  const at::Tensor means = impl_->loss_sums.div(std::max<int64_t>(1, impl_->steps_taken)).cpu();
  return {means[0].item<double>(), means[1].item<double>()};
}

void NetworkTrainer::Forward(std::span<const uint8_t> encodings, std::span<float> outputs) {
  const c10::NoGradGuard no_grad;
  const at::Tensor result = impl_->Run(encodings, /*training=*/false);
  result.select(1, -1).tanh_();
  std::ranges::copy(FromTorch(result).values, outputs.begin());
}

void NetworkTrainer::SaveTo(Checkpoint& checkpoint) const {
  for (const auto& [name, tensor] : impl_->weights) checkpoint.weights[name] = FromTorch(tensor);
  checkpoint.optimizer = impl_->adamw.State();
  checkpoint.optimizer.merge(impl_->muon.State());
  checkpoint.steps = impl_->adamw.steps();
  checkpoint.activation_scales.clear();
}

}  // namespace agon
