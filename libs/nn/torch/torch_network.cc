#include "nn/torch/torch_network.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <stdexcept>

#include "ATen/ops/_addmm_activation.h"
#include "ATen/ops/constant_pad_nd.h"
#include "ATen/ops/conv2d.h"
#include "ATen/ops/cudnn_convolution_add_relu.h"
#include "ATen/ops/cudnn_convolution_relu.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/zeros.h"
#include "c10/core/GradMode.h"
#include "c10/core/StreamGuard.h"
#include "nn/folding.h"
#include "nn/torch/device_stream.h"
#include "nn/torch/torch_tensors.h"

namespace agon {
namespace {

// Tensor cores take channels in eights, so convolutions get extra ones that are all zero.
int64_t PaddedChannels(int64_t channels) { return (channels + 7) / 8 * 8; }

// cuDNN plans anew for each batch size, and each has its own graph. So a batch is padded to one of
// 64, 128, 192, 256, 384, 512, 768 and so on.
int64_t PaddedRows(size_t rows) {
  const size_t step = std::max<size_t>(64, std::bit_floor(rows) / 2);
  return static_cast<int64_t>((rows + step - 1) / step * step);
}

struct Stage {
  Layer layer;
  at::Tensor weights;
  at::Tensor bias;
};

Stage LoadStage(const Checkpoint& checkpoint, const Layer& layer, at::Device device,
                at::ScalarType type) {
  FoldedLayer folded = FoldLayer(layer, checkpoint.weights);
  const std::vector<int64_t>& shape = checkpoint.weights.at(layer.weight_name()).shape;
  at::Tensor weights = ToTorch({shape, std::move(folded.weights)}, device).to(type);
  const at::Tensor bias = ToTorch({{layer.outputs}, std::move(folded.bias)}, device).to(type);
  if (layer.dense()) return {layer, weights, bias};
  const int64_t extra_inputs = PaddedChannels(layer.inputs) - layer.inputs;
  const int64_t extra_outputs = PaddedChannels(layer.outputs) - layer.outputs;
  weights = at::constant_pad_nd(weights, {0, 0, 0, 0, 0, extra_inputs, 0, extra_outputs});
  return {layer, weights.contiguous(at::MemoryFormat::ChannelsLast),
          at::constant_pad_nd(bias, {0, extra_outputs})};
}

// The convolution, its bias, the skip connection if it has one, and the ReLU: one kernel on a GPU.
at::Tensor Convolve(const Stage& stage, const at::Tensor& input, const at::Tensor& skip) {
  const auto& [layer, weights, bias] = stage;
  const std::array<int64_t, 2> ones = {1, 1};
  const std::array<int64_t, 2> padding = {layer.kernel / 2, layer.kernel / 2};
  if (!input.is_cuda()) {
    const at::Tensor output = at::conv2d(input, weights, bias, ones, padding);
    return (layer.residual ? output.add_(skip) : output).relu_();
  }
  if (layer.residual) {
    return at::cudnn_convolution_add_relu(input, weights, skip, /*alpha=*/1, bias, /*stride=*/ones,
                                          padding, /*dilation=*/ones, /*groups=*/1);
  }
  return at::cudnn_convolution_relu(input, weights, bias, /*stride=*/ones, padding,
                                    /*dilation=*/ones, /*groups=*/1);
}

// A logit for each of `actions`, and then the values.
at::Tensor RunStages(std::span<const Stage> stages, const at::Tensor& planes, int64_t actions) {
  const std::span<const Stage> convolutions = stages.first(stages.size() - 2);
  const Stage& hidden = stages[stages.size() - 2];
  const Stage& last = stages.back();

  at::Tensor input = planes;
  at::Tensor previous_input;
  for (const Stage& stage : convolutions) {
    previous_input = std::exchange(input, Convolve(stage, input, previous_input));
  }
  const at::Tensor rows = ToRows(input.narrow(1, 0, convolutions.back().layer.outputs));
  const at::Tensor units = at::_addmm_activation(hidden.bias, rows, hidden.weights.t());
  at::Tensor outputs = at::linear(units.to(at::kFloat), last.weights, last.bias);
  outputs.slice(1, actions).tanh_();
  return outputs;
}

// The memory and the work for batches of one size.
struct Pass {
  at::Tensor host_encodings;
  at::Tensor host_outputs;
  at::Tensor encodings;
  at::Tensor outputs;
  DeviceStream::Work run;
};

}  // namespace

struct TorchNetwork::Impl {
  Impl(const Checkpoint& checkpoint, at::Device place)
      : game(checkpoint.game), device(place), stream(MakeDeviceStream(device)) {
    const c10::OptionalStreamGuard current(stream->torch_stream());
    const std::vector<Layer> layers = checkpoint.layers();
    for (const Layer& layer : layers) {
      const at::ScalarType type = &layer == &layers.back() ? at::kFloat : at::kHalf;
      stages.push_back(LoadStage(checkpoint, layer, device, type));
    }
  }

  Pass& PassFor(size_t positions) {
    const int64_t rows = PaddedRows(positions);
    Pass& pass = passes[rows];
    if (pass.run) return pass;
    const GameInfo& info = game->info();
    const auto width = static_cast<int64_t>(EvaluationSize(info));
    pass.host_encodings =
        HostBuffer({rows, info.rows, info.columns, info.planes}, at::kByte, device);
    pass.host_outputs = HostBuffer({rows, width}, at::kFloat, device);
    pass.encodings = pass.host_encodings.to(device, at::kByte, false, /*copy=*/true);
    pass.outputs = pass.host_outputs.to(device, at::kFloat, false, /*copy=*/true);
    const at::Tensor cells = at::zeros({rows, info.rows, info.columns, PaddedChannels(info.planes)},
                                       at::device(device).dtype(at::kHalf));
    pass.run = stream->Repeatable([this, &pass, cells] {
      cells.narrow(3, 0, pass.encodings.size(3)).copy_(pass.encodings);
      pass.outputs.copy_(RunStages(stages, cells.permute({0, 3, 1, 2}), game->info().num_actions));
    });
    return pass;
  }

  std::shared_ptr<const Game> game;
  at::Device device;
  std::unique_ptr<DeviceStream> stream;
  std::vector<Stage> stages;
  std::map<int64_t, Pass> passes;  // By rows.

  // Of the batch in flight.
  std::span<const float> host_outputs;
  std::span<float> callers_outputs;
};

TorchNetwork::TorchNetwork(const Checkpoint& checkpoint, const std::string& device)
    : impl_(std::make_unique<Impl>(checkpoint, at::Device(device))) {}

TorchNetwork::~TorchNetwork() = default;

void TorchNetwork::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  if (positions.empty()) return;
  Begin(positions, outputs);
  Finish();
}

void TorchNetwork::Begin(std::span<const State* const> positions, std::span<float> outputs) {
  const c10::NoGradGuard no_grad;
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const Pass& pass = impl_->PassFor(positions.size());
  const size_t width = impl_->game->info().encoding_size();
  auto* const encodings = pass.host_encodings.mutable_data_ptr<uint8_t>();
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i]->Encode({encodings + i * width, width});

  pass.encodings.copy_(pass.host_encodings, /*non_blocking=*/true);
  pass.run();
  pass.host_outputs.copy_(pass.outputs, /*non_blocking=*/true);
  impl_->stream->Mark();
  impl_->host_outputs = {pass.host_outputs.const_data_ptr<float>(), outputs.size()};
  impl_->callers_outputs = outputs;
}

void TorchNetwork::Finish() {
  impl_->stream->WaitForMark();
  if (!std::ranges::all_of(impl_->host_outputs, [](float x) { return std::isfinite(x); })) {
    throw std::overflow_error("the network overflows half precision; use workers on the CPU");
  }
  std::ranges::copy(impl_->host_outputs, impl_->callers_outputs.begin());
}

}  // namespace agon
