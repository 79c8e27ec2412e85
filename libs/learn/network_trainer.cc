#include "learn/network_trainer.h"

#include <algorithm>

#include "ATen/ops/batch_norm.h"
#include "ATen/ops/conv2d.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/stack.h"
#include "ATen/ops/tensor.h"
#include "ATen/ops/zeros.h"
#include "absl/log/absl_check.h"
#include "c10/core/GradMode.h"
#include "c10/core/StreamGuard.h"
#include "learn/adamw.h"
#include "learn/muon.h"
#include "nn/torch/device.h"
#include "nn/torch/device_stream.h"
#include "search/values.h"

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

// A tensor on the device that is refilled for each step, through a buffer on the host.
class StepInput {
 public:
  StepInput(at::IntArrayRef shape, at::ScalarType type, at::Device device)
      : host_(HostBuffer(shape, type, device)),
        tensor_(device.is_cpu() ? host_ : host_.to(device)) {}

  // The copy that the last call queued must be over.
  template <typename T>
  void Fill(const std::vector<T>& values) {
    ABSL_CHECK_EQ(std::ssize(values), host_.numel());
    std::ranges::copy(values, host_.mutable_data_ptr<T>());
    tensor_.copy_(host_, /*non_blocking=*/true);
  }

  const at::Tensor& tensor() const { return tensor_; }

 private:
  at::Tensor host_;
  at::Tensor tensor_;
};

// What a step's graph holds as constants.
struct StepConstants {
  int64_t batch_size = 0;
  double weight_decay = 0;
  double value_weight = 0;

  bool operator==(const StepConstants&) const = default;
};

struct StepPlan {
  StepPlan(const GameInfo& game, const StepConstants& fixed, at::Device device)
      : constants(fixed),
        encodings({fixed.batch_size, game.rows, game.columns, game.planes}, at::kByte, device),
        policies({fixed.batch_size, game.num_actions}, at::kFloat, device),
        values({fixed.batch_size, ValueCount(game)}, at::kFloat, device),
        learning_rate({}, at::kFloat, device) {}

  StepConstants constants;
  StepInput encodings;
  StepInput policies;
  StepInput values;
  StepInput learning_rate;
  DeviceStream::Work run;
};

}  // namespace

struct NetworkTrainer::Impl {
  Impl(const Checkpoint& checkpoint, at::Device place, Arithmetic arithmetic, Optimizer optimizer)
      : game(checkpoint.game),
        layers(checkpoint.layers()),
        device(place),
        inner_type(arithmetic == Arithmetic::kBf16 ? at::kBFloat16 : at::kFloat),
        weights(LoadWeights(checkpoint.weights, device)),
        muons_share(optimizer == Optimizer::kMuon ? MuonsShare(weights, layers) : TorchTensors()),
        muon(muons_share, checkpoint.optimizer),
        adamw(TrainableExcept(weights, muons_share), checkpoint.optimizer, checkpoint.steps),
        loss_sums(at::zeros({2}, at::TensorOptions(device).dtype(at::kDouble))),
        steps_before(checkpoint.steps) {}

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

  // From bytes by position, row, column and plane, to logits and then the values before their tanh.
  at::Tensor Run(const at::Tensor& encodings, bool training) const {
    at::Tensor input = encodings.to(inner_type).permute({0, 3, 1, 2});
    at::Tensor previous_input;
    for (const Layer& layer : layers) {
      const at::Tensor output = Apply(layer, input, training);
      if (layer.residual) output.add_(previous_input);
      if (&layer != &layers.back()) output.relu_();
      previous_input = std::exchange(input, output);
    }
    return input;
  }

  void Train(const StepPlan& step) {
    const at::Tensor& policies = step.policies.tensor();
    const int64_t actions = policies.size(1);
    const at::Tensor outputs = Run(step.encodings.tensor(), /*training=*/true);
    const at::Tensor logits = outputs.narrow(1, 0, actions).masked_fill(policies.lt(0), -1e4);
    const at::Tensor policy_loss =
        logits.log_softmax(1).mul(policies.clamp_min(0)).sum().div(-step.constants.batch_size);
    const at::Tensor value_loss =
        outputs.slice(1, actions).tanh().sub(step.values.tensor()).square().mean();
    policy_loss.add(value_loss, step.constants.value_weight).backward();
    muon.Step(step.learning_rate.tensor(), step.constants.weight_decay);
    adamw.Step(step.learning_rate.tensor(), step.constants.weight_decay);
    loss_sums.add_(at::stack({policy_loss.detach(), value_loss.detach()}));
  }

  StepPlan& PlanFor(const StepConstants& constants) {
    if (!plan || plan->constants != constants) {
      plan = std::make_unique<StepPlan>(game->info(), constants, device);
      plan->run = stream->Repeatable([this] { Train(*plan); });
    }
    return *plan;
  }

  std::unique_ptr<DeviceStream> stream;
  std::shared_ptr<const Game> game;
  std::vector<Layer> layers;
  at::Device device;
  at::ScalarType inner_type;
  TorchTensors weights;
  TorchTensors muons_share;
  Muon muon;
  AdamW adamw;
  at::Tensor loss_sums;
  int64_t steps_before;
  int64_t steps_taken = 0;
  std::unique_ptr<StepPlan> plan;
};

NetworkTrainer::Arithmetic NetworkTrainer::FastestArithmetic(const std::string& device) {
  return PrefersBf16(device) ? Arithmetic::kBf16 : Arithmetic::kFp32;
}

NetworkTrainer::NetworkTrainer(const Checkpoint& checkpoint, const std::string& device,
                               Arithmetic arithmetic, Optimizer optimizer) {
  std::unique_ptr<DeviceStream> stream = MakeDeviceStream(at::Device(device));
  const c10::OptionalStreamGuard current(stream->torch_stream());
  impl_ = std::make_unique<Impl>(checkpoint, at::Device(device), arithmetic, optimizer);
  impl_->stream = std::move(stream);
}

NetworkTrainer::~NetworkTrainer() = default;

void NetworkTrainer::Step(const Positions& batch, const StepOptions& options) {
  DeviceStream& stream = *impl_->stream;
  const c10::OptionalStreamGuard current(stream.torch_stream());
  StepPlan& plan = impl_->PlanFor(
      {static_cast<int64_t>(batch.size()), options.weight_decay, options.value_weight});
  stream.WaitForMark();
  plan.encodings.Fill(batch.encodings);
  plan.policies.Fill(batch.policies);
  plan.values.Fill(batch.values);
  plan.learning_rate.Fill(std::vector{static_cast<float>(options.learning_rate)});
  stream.Mark();
  plan.run();
  ++impl_->steps_taken;
}

NetworkTrainer::Losses NetworkTrainer::MeanLosses() const {
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const at::Tensor means = impl_->loss_sums.div(std::max<int64_t>(1, impl_->steps_taken)).cpu();
  return {means[0].item<double>(), means[1].item<double>()};
}

void NetworkTrainer::Forward(std::span<const uint8_t> encodings, std::span<float> outputs) {
  const c10::NoGradGuard no_grad;
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const GameInfo& info = impl_->game->info();
  const at::Tensor bytes = at::tensor(at::ArrayRef(encodings.data(), encodings.size()))
                               .view({-1, info.rows, info.columns, info.planes});
  const at::Tensor result = impl_->Run(bytes.to(impl_->device), /*training=*/false);
  result.slice(1, info.num_actions).tanh_();
  std::ranges::copy(FromTorch(result).values, outputs.begin());
}

void NetworkTrainer::SaveTo(Checkpoint& checkpoint) const {
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  for (const auto& [name, tensor] : impl_->weights) checkpoint.weights[name] = FromTorch(tensor);
  checkpoint.optimizer = impl_->adamw.State();
  checkpoint.optimizer.merge(impl_->muon.State());
  checkpoint.steps = impl_->steps_before + impl_->steps_taken;
  checkpoint.activation_scales.clear();
}

}  // namespace agon
