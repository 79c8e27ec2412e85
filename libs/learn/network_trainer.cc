#include "learn/network_trainer.h"

#include <algorithm>

#include "ATen/ops/cat.h"
#include "ATen/ops/stack.h"
#include "ATen/ops/tensor.h"
#include "ATen/ops/zeros.h"
#include "absl/log/absl_check.h"
#include "c10/core/GradMode.h"
#include "c10/core/StreamGuard.h"
#include "learn/adamw.h"
#include "learn/fused_chains.h"
#include "learn/fused_dense.h"
#include "learn/muon.h"
#include "nn/parameters.h"
#include "nn/torch/device.h"
#include "nn/torch/device_stream.h"
#include "nn/torch/torch_graph.h"
#include "search/values.h"

namespace agon {
namespace {

TorchTensors LoadWeights(const Network& network, at::Device device) {
  TorchTensors tensors = ConstantsOf(network.graph, device);
  for (const Parameter& parameter : ParametersOf(network.graph)) {
    tensors[parameter.name] =
        ToTorch(network.weights.at(parameter.name), device).requires_grad_(parameter.trained());
  }
  return tensors;
}

// The matrices of the hidden layers: those that lead to a ReLU, and hold no output.
TorchTensors MuonsShare(const TorchTensors& weights, const Graph& graph) {
  TorchTensors share;
  for (const Layer& layer : graph.layers()) {
    if (!layer.is_linear() || layer.holds_output || layer.activation != Activation::kRelu) continue;
    const std::string name = ParametersOf(layer, graph.matrix_order())[0].name;
    share[name] = weights.at(name);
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
  double ownership_weight = 0;

  bool operator==(const StepConstants&) const = default;
};

struct StepPlan {
  StepPlan(const GameInfo& game, const StepConstants& fixed, at::Device device)
      : constants(fixed),
        encodings({fixed.batch_size, game.rows, game.columns, game.planes}, at::kByte, device),
        policies({fixed.batch_size, game.num_actions}, at::kFloat, device),
        values({fixed.batch_size, ValueCount(game)}, at::kFloat, device),
        ownership({fixed.batch_size, game.has_owners ? game.rows * game.columns : 0}, at::kFloat,
                  device),
        learning_rate({}, at::kFloat, device) {}

  StepConstants constants;
  StepInput encodings;
  StepInput policies;
  StepInput values;
  StepInput ownership;
  StepInput learning_rate;
  DeviceStream::Work run;
};

}  // namespace

struct NetworkTrainer::Impl {
  Impl(const BoardModel& checkpoint, at::Device place, Arithmetic arithmetic, Optimizer optimizer)
      : game(checkpoint.game),
        graph(checkpoint.graph),
        device(place),
        chains(graph, arithmetic == Arithmetic::kBf16),
        inner_type(arithmetic == Arithmetic::kBf16 && !device.is_cpu() ? at::kBFloat16
                                                                       : at::kFloat),
        weights(LoadWeights(checkpoint, device)),
        muons_share(optimizer == Optimizer::kMuon ? MuonsShare(weights, graph) : TorchTensors()),
        muon(muons_share, checkpoint.optimizer),
        adamw(TrainableExcept(weights, muons_share), checkpoint.optimizer, checkpoint.steps),
        loss_sums(at::zeros({3}, at::TensorOptions(device).dtype(at::kDouble))),
        steps_before(checkpoint.steps) {}

  struct Outputs {
    at::Tensor logits;
    at::Tensor values;
    at::Tensor ownership;  // Undefined if the graph has none.
  };

  // From bytes by position, row, column and plane.
  Outputs Run(const at::Tensor& encodings, bool training) const {
    const auto run_layer = [&](LayerId id, const at::Tensor& input, const at::Tensor& addend) {
      const Layer& layer = graph[id];
      if (training && device.is_cpu() && chains.Covers(id)) return chains.Train(id, weights, input);
      if (training && device.is_cpu() && IsSmallDense(graph, layer)) {
        return Activate(layer, TrainSmallDense(layer, weights, input), addend);
      }
      const at::ScalarType type = layer.holds_output ? at::kFloat : inner_type;
      return Activate(layer, ApplyOperation(graph, layer, weights, input, type, training), addend);
    };
    const std::vector<at::Tensor> results =
        WalkGraph(graph, encodings.to(inner_type).permute({0, 3, 1, 2}), run_layer);
    const bool owns = graph.FindOutput(kOwnershipOutput) != nullptr;
    return {SelectOutput(graph, kPolicyOutput, results),
            SelectOutput(graph, kValueOutput, results).tanh(),
            owns ? SelectOutput(graph, kOwnershipOutput, results) : at::Tensor()};
  }

  at::Tensor OwnershipLoss(const at::Tensor& predicted, const at::Tensor& targets) const {
    if (!predicted.defined() || !game->info().has_owners) return at::zeros({}, targets.options());
    return predicted.sub(targets).mul(targets.ne(Positions::kUnknownOwnership)).square().mean();
  }

  void Train(const StepPlan& step) {
    const at::Tensor& policies = step.policies.tensor();
    const Outputs outputs = Run(step.encodings.tensor(), /*training=*/true);
    const at::Tensor logits = outputs.logits.masked_fill(policies.lt(0), -1e4);
    const at::Tensor policy_loss =
        logits.log_softmax(1).mul(policies.clamp_min(0)).sum().div(-step.constants.batch_size);
    const at::Tensor value_loss = outputs.values.sub(step.values.tensor()).square().mean();
    const at::Tensor ownership_loss = OwnershipLoss(outputs.ownership, step.ownership.tensor());
    policy_loss.add(value_loss, step.constants.value_weight)
        .add(ownership_loss, step.constants.ownership_weight)
        .backward();
    muon.Step(step.learning_rate.tensor(), step.constants.weight_decay);
    adamw.Step(step.learning_rate.tensor(), step.constants.weight_decay);
    loss_sums.add_(at::stack({policy_loss.detach(), value_loss.detach(), ownership_loss.detach()}));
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
  Graph graph;
  at::Device device;
  FusedChains chains;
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

NetworkTrainer::NetworkTrainer(const BoardModel& checkpoint, const std::string& device,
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
  StepPlan& plan = impl_->PlanFor({static_cast<int64_t>(batch.size()), options.weight_decay,
                                   options.value_weight, options.ownership_weight});
  stream.WaitForMark();
  plan.encodings.Fill(batch.encodings);
  plan.policies.Fill(batch.policies);
  plan.values.Fill(batch.values);
  plan.ownership.Fill(batch.ownership);
  plan.learning_rate.Fill(std::vector{static_cast<float>(options.learning_rate)});
  stream.Mark();
  plan.run();
  ++impl_->steps_taken;
}

NetworkTrainer::Losses NetworkTrainer::MeanLosses() const {
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const at::Tensor means = impl_->loss_sums.div(std::max<int64_t>(1, impl_->steps_taken)).cpu();
  return {means[0].item<double>(), means[1].item<double>(), means[2].item<double>()};
}

void NetworkTrainer::Forward(std::span<const uint8_t> encodings, std::span<float> outputs) {
  const c10::NoGradGuard no_grad;
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const GameInfo& info = impl_->game->info();
  const at::Tensor bytes = at::tensor(at::ArrayRef(encodings.data(), encodings.size()))
                               .view({-1, info.rows, info.columns, info.planes});
  const auto [logits, values, ownership] = impl_->Run(bytes.to(impl_->device), /*training=*/false);
  std::ranges::copy(FromTorch(at::cat({logits, values}, 1)).values, outputs.begin());
}

void NetworkTrainer::SaveTo(BoardModel& checkpoint) const {
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  for (const Parameter& parameter : ParametersOf(impl_->graph)) {
    checkpoint.weights[parameter.name] = FromTorch(impl_->weights.at(parameter.name));
  }
  checkpoint.optimizer = impl_->adamw.State();
  checkpoint.optimizer.merge(impl_->muon.State());
  checkpoint.steps = impl_->steps_before + impl_->steps_taken;
  checkpoint.activation_scales.clear();
}

}  // namespace agon
