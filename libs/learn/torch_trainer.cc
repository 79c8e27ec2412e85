#include "learn/torch_trainer.h"

#include <algorithm>
#include <map>

#include "ATen/ops/_fused_adam.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/embedding_bag.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/full.h"
#include "ATen/ops/gru_cell.h"
#include "ATen/ops/zeros.h"
#include "ATen/ops/zeros_like.h"
#include "c10/core/GradMode.h"
#include "nn/parameters.h"
#include "nn/torch/torch_graph.h"

namespace agon {
namespace {

constexpr int kWidestForKernels = 256;

// Always a copy, in LibTorch's own memory: how sums are rounded depends on its alignment.
template <typename T, typename Range, typename Read = std::identity>
at::Tensor CopyToDevice(const Range& values, at::Device device, Read read = {}) {
  const at::Tensor copy = at::empty({std::ssize(values)}, c10::CppTypeToScalarType<T>::value);
  std::transform(values.begin(), values.end(), copy.mutable_data_ptr<T>(),
                 [&](const auto& value) { return static_cast<T>(std::invoke(read, value)); });
  return copy.to(device);
}

void CopyToHost(const at::Tensor& tensor, Floats& values) {
  const at::Tensor plain = tensor.detach().cpu().contiguous();
  const auto* first = plain.const_data_ptr<float>();
  values.assign(first, first + plain.numel());
}

// All weights are views of one tensor, and so are their gradients. With small networks, calls are
// most of the cost, and a step of Adam is then a few calls however many layers there are.
class TorchTrainer final : public SmallTrainer {
 public:
  TorchTrainer(SmallNetwork& network, AdamState& adam, at::Device device)
      : network_(network),
        adam_(adam),
        graph_(network.layout->graph()),
        device_(device),
        flat_weights_(CopyToDevice<float>(network.weights, device)),
        flat_gradients_(at::zeros_like(flat_weights_)),
        clipped_apart_(at::zeros_like(flat_weights_)),
        first_moments_(LoadMoments(adam.first_moments)),
        second_moments_(LoadMoments(adam.second_moments)),
        steps_(adam.steps) {
    const std::vector<bool> apart = LayersClippedApart(*network.layout);
    int64_t offset = 0;
    for (const LayerId id : network.layout->weight_order()) {
      for (const Parameter& parameter : ParametersOf(graph_[id], graph_.matrix_order())) {
        const auto part_of = [&](const at::Tensor& flat) {
          return flat.narrow(0, offset, parameter.size()).view(parameter.shape);
        };
        at::Tensor& leaf = weights_[parameter.name];
        leaf = part_of(flat_weights_).detach().requires_grad_(true);
        leaf.mutable_grad() = part_of(flat_gradients_);
        if (apart[id]) part_of(clipped_apart_).fill_(1);
        offset += parameter.size();
      }
    }
  }

  void Forward(const SequenceBatch& batch) override {
    Run(batch.observations, [&](const at::Tensor& input) { return RunGru(batch, input); });
  }

  std::span<const float> output(std::string_view name) const override {
    return outputs_.at(graph_.FindOutput(name)->layer).values;
  }

  std::span<const float> hidden_states() const override {
    CopyToHost(device_hidden_states_, hidden_states_);
    return hidden_states_;
  }

  std::span<float> GradientOf(std::string_view name) override {
    Output& wanted = outputs_.at(graph_.FindOutput(name)->layer);
    wanted.gradient.resize(wanted.values.size());
    return wanted.gradient;
  }

  void Learn(const SequenceBatch& /*batch*/, const AdamOptions& options) override {
    // Its gradient with respect to each output is the one that the caller wrote.
    at::Tensor surrogate = at::zeros({}, flat_weights_.options());
    for (const auto& [id, wanted] : outputs_) {
      if (wanted.gradient.empty()) continue;
      surrogate =
          surrogate.add(wanted.tensor.flatten().dot(CopyToDevice<float>(wanted.gradient, device_)));
    }
    flat_gradients_.zero_();
    surrogate.backward();

    const c10::NoGradGuard no_grad;
    const auto clip = [&](const at::Tensor& part) {
      return part.div(part.dot(part).sqrt_().div_(options.max_gradient_norm).clamp_min_(1));
    };
    const at::Tensor apart = flat_gradients_.mul(clipped_apart_);
    const at::Tensor clipped = options.clip_apart
                                   ? clip(apart).add_(clip(flat_gradients_.sub(apart)))
                                   : clip(flat_gradients_);
    at::_fused_adam_(flat_weights_, clipped, first_moments_, second_moments_, {},
                     at::full({}, ++steps_, flat_weights_.options()), options.learning_rate,
                     AdamOptions::kFirstMomentDecay, AdamOptions::kSecondMomentDecay,
                     /*weight_decay=*/0, options.epsilon, /*amsgrad=*/false, /*maximize=*/false);
  }

  std::span<const float> Infer(std::string_view name, const ObservationRows& observations,
                               std::span<const float> hidden_states) override {
    const c10::NoGradGuard no_grad;
    Run(observations, [&](const at::Tensor& /*input*/) {
      return CopyToDevice<float>(hidden_states, device_).view({observations.size(), -1});
    });
    return output(name);
  }

  void Save() override {
    CopyToHost(flat_weights_, network_.weights);
    adam_.steps = steps_;
    if (steps_ == 0) return;
    CopyToHost(first_moments_, adam_.first_moments);
    CopyToHost(second_moments_, adam_.second_moments);
  }

 private:
  struct Output {
    at::Tensor tensor;
    Floats values;
    Floats gradient;
  };

  at::Tensor LoadMoments(const Floats& moments) const {
    return moments.empty() ? at::zeros_like(flat_weights_) : CopyToDevice<float>(moments, device_);
  }

  void Run(const ObservationRows& observations,
           absl::FunctionRef<at::Tensor(const at::Tensor& input)> run_gru) {
    at::Tensor dense_input;
    if (observations.dense()) {
      dense_input =
          CopyToDevice<float>(observations.values(), device_).view({observations.size(), -1});
    }
    const auto run_layer = [&](LayerId id, const at::Tensor& input, const at::Tensor& addend) {
      const Layer& layer = graph_[id];
      if (id == graph_.gru()) return device_hidden_states_ = run_gru(input);
      const at::Tensor result = input.defined() ? ApplyOperation(graph_, layer, weights_, input,
                                                                 at::kFloat, /*training=*/true)
                                                : ApplyToSparse(layer, observations);
      return Activate(layer, result, addend);
    };
    const std::vector<at::Tensor> results = WalkGraph(graph_, dense_input, run_layer);
    for (const GraphOutput& named : graph_.outputs()) {
      Output& kept = outputs_[named.layer] = {results[named.layer]};
      CopyToHost(kept.tensor, kept.values);
    }
  }

  // In a grid world, nearly all of an observation's values are 0.
  at::Tensor ApplyToSparse(const Layer& layer, const ObservationRows& rows) const {
    constexpr int kSum = 0;
    const auto sums = at::embedding_bag(
        weights_.at(layer.name + ".weight"),
        CopyToDevice<int>(rows.features(), device_, &Feature::index),
        CopyToDevice<int>(rows.starts(), device_), /*scale_grad_by_freq=*/false, kSum,
        /*sparse=*/false, CopyToDevice<float>(rows.features(), device_, &Feature::value),
        /*include_last_offset=*/true);
    return std::get<0>(sums).add(weights_.at(layer.name + ".bias"));
  }

  at::Tensor RunGru(const SequenceBatch& batch, const at::Tensor& inputs) const {
    const auto part = [&](const char* suffix) {
      return weights_.at(graph_[graph_.gru()].name + suffix);
    };
    const at::Tensor input_matrix = part("_input.weight").t();
    const at::Tensor hidden_matrix = part("_memory.weight").t();
    const at::Tensor carries = CopyToDevice<float>(batch.restarts, device_, std::logical_not());
    const std::vector<at::Tensor> by_time =
        inputs.split_with_sizes(std::vector<int64_t>(batch.widths.begin(), batch.widths.end()));

    at::Tensor hidden =
        CopyToDevice<float>(batch.hidden_states, device_).view({batch.widths[0], -1});
    std::vector<at::Tensor> results;
    int64_t row = 0;
    for (const at::Tensor& input : by_time) {
      const int64_t width = input.size(0);
      hidden = hidden.narrow(0, 0, width);
      if (!batch.restarts.empty()) hidden = hidden.mul(carries.narrow(0, row, width).unsqueeze(1));
      hidden = at::gru_cell(input, hidden, input_matrix, hidden_matrix, part("_input.bias"),
                            part("_memory.bias"));
      results.push_back(hidden);
      row += width;
    }
    return at::cat(results);
  }

  SmallNetwork& network_;
  AdamState& adam_;
  const Graph& graph_;
  at::Device device_;
  at::Tensor flat_weights_;
  at::Tensor flat_gradients_;
  at::Tensor clipped_apart_;  // 1 or 0 for each weight.
  at::Tensor first_moments_;
  at::Tensor second_moments_;
  int64_t steps_;
  TorchTensors weights_;
  std::map<LayerId, Output> outputs_;
  at::Tensor device_hidden_states_;
  mutable Floats hidden_states_;
};

}  // namespace

std::unique_ptr<SmallTrainer> MakeTorchTrainer(SmallNetwork& network, AdamState& adam,
                                               const std::string& device) {
  return std::make_unique<TorchTrainer>(network, adam, at::Device(device));
}

std::unique_ptr<SmallTrainer> MakeSmallTrainer(SmallNetwork& network, AdamState& adam,
                                               const std::string& device) {
  if (device == "cpu" && network.layout->widest_layer() <= kWidestForKernels) {
    return MakeKernelTrainer(network, adam);
  }
  return MakeTorchTrainer(network, adam, device);
}

}  // namespace agon
