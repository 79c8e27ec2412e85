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
#include "nn/torch/torch_graph.h"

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

// Adds channels of zeros to a board.
at::Tensor PadBoard(const at::Tensor& result) {
  const int64_t extra = PaddedChannels(result.size(1)) - result.size(1);
  if (result.dim() < 4 || extra == 0) return result;
  return at::constant_pad_nd(result, {0, 0, 0, 0, 0, extra})
      .contiguous(at::MemoryFormat::ChannelsLast);
}

// Drops them again. An undefined tensor stays so.
at::Tensor Unpadded(const at::Tensor& result, const Shape& shape) {
  return result.defined() ? result.narrow(1, 0, shape.channels) : result;
}

at::ScalarType TypeOf(const Layer& layer) { return layer.holds_output ? at::kFloat : at::kHalf; }

// A model's layers on a device. Boards pass between them with padded channels.
class HalfPrecisionLayers {
 public:
  HalfPrecisionLayers(const BoardModel& model, at::Device device)
      : graph_(model.graph), folded_(graph_.size()), plain_weights_(ConstantsOf(graph_, device)) {
    for (LayerId id = 1; id < graph_.size(); ++id) {
      const Layer& layer = graph_[id];
      const std::vector<Parameter> parameters = ParametersOf(layer, graph_.matrix_order());
      if (layer.is_linear()) {
        folded_[id] = Load(layer, parameters[0].shape, FoldLayer(layer, model.weights), device);
        continue;
      }
      for (const Parameter& parameter : parameters) {
        plain_weights_[parameter.name] = ToTorch(model.weights.at(parameter.name), device);
      }
    }
  }

  // Writes a logit for each action, and then the values.
  void Run(const at::Tensor& planes, const at::Tensor& outputs) const {
    std::vector<at::Tensor> results = WalkGraph(
        graph_, planes, [&](LayerId id, const at::Tensor& input, const at::Tensor& addend) {
          return RunLayer(id, input, addend);
        });
    for (LayerId id = 1; id < graph_.size(); ++id) {
      results[id] = Unpadded(results[id], graph_[id].shape);
    }
    const at::Tensor logits = SelectOutput(graph_, kPolicyOutput, results);
    outputs.narrow(1, 0, logits.size(1)).copy_(logits);
    outputs.slice(1, logits.size(1)).copy_(SelectOutput(graph_, kValueOutput, results)).tanh_();
  }

 private:
  struct Folded {
    at::Tensor weights;
    at::Tensor bias;
  };

  static Folded Load(const Layer& layer, const std::vector<int64_t>& shape, FoldedLayer folded,
                     at::Device device) {
    const int64_t inputs = layer.input_shape.channels;
    const int64_t outputs = layer.shape.channels;
    at::Tensor weights = ToTorch({shape, std::move(folded.weights)}, device).to(TypeOf(layer));
    const at::Tensor bias = ToTorch({{outputs}, std::move(folded.bias)}, device).to(TypeOf(layer));
    if (layer.operation == Operation::kDense) return {weights, bias};
    const int64_t extra_outputs = PaddedChannels(outputs) - outputs;
    weights = at::constant_pad_nd(
        weights, {0, 0, 0, 0, 0, PaddedChannels(inputs) - inputs, 0, extra_outputs});
    return {weights.contiguous(at::MemoryFormat::ChannelsLast),
            at::constant_pad_nd(bias, {0, extra_outputs})};
  }

  at::Tensor RunLayer(LayerId id, const at::Tensor& input, const at::Tensor& addend) const {
    const Layer& layer = graph_[id];
    const at::ScalarType type = TypeOf(layer);
    if (layer.operation == Operation::kConvolution) {
      return Convolve(layer, folded_[id], input.to(type),
                      addend.defined() ? addend.to(type) : addend);
    }
    const at::Tensor unpadded = Unpadded(input, layer.input_shape);
    if (layer.operation != Operation::kDense) {
      const at::Tensor result =
          ApplyOperation(graph_, layer, plain_weights_, unpadded, type, /*training=*/false);
      return Activate(layer, PadBoard(result), addend);
    }
    const auto& [weights, bias] = folded_[id];
    const at::Tensor rows = ToRows(unpadded).to(type);
    if (layer.activation == Activation::kRelu && !addend.defined()) {
      return at::_addmm_activation(bias, rows, weights.t());
    }
    return Activate(layer, at::linear(rows, weights, bias), addend);
  }

  // On a GPU, the convolution, its bias, its addend and a ReLU are one kernel.
  static at::Tensor Convolve(const Layer& layer, const Folded& folded, const at::Tensor& input,
                             const at::Tensor& addend) {
    const auto& [weights, bias] = folded;
    const std::array<int64_t, 2> ones = {1, 1};
    const std::array<int64_t, 2> padding = {layer.kernel / 2, layer.kernel / 2};
    if (!input.is_cuda() || layer.activation != Activation::kRelu) {
      return Activate(layer, at::conv2d(input, weights, bias, ones, padding), addend);
    }
    if (addend.defined()) {
      return at::cudnn_convolution_add_relu(input, weights, addend, /*alpha=*/1, bias,
                                            /*stride=*/ones, padding, /*dilation=*/ones,
                                            /*groups=*/1);
    }
    return at::cudnn_convolution_relu(input, weights, bias, /*stride=*/ones, padding,
                                      /*dilation=*/ones, /*groups=*/1);
  }

  Graph graph_;
  std::vector<Folded> folded_;  // By layer.
  TorchTensors plain_weights_;
};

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
  Impl(const BoardModel& checkpoint, at::Device place)
      : game(checkpoint.game), device(place), stream(MakeDeviceStream(device)) {
    const c10::OptionalStreamGuard current(stream->torch_stream());
    layers = std::make_unique<HalfPrecisionLayers>(checkpoint, device);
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
      layers->Run(cells.permute({0, 3, 1, 2}), pass.outputs);
    });
    return pass;
  }

  std::shared_ptr<const Game> game;
  at::Device device;
  std::unique_ptr<DeviceStream> stream;
  std::unique_ptr<HalfPrecisionLayers> layers;
  std::map<int64_t, Pass> passes;  // By rows.
};

TorchNetwork::TorchNetwork(const BoardModel& checkpoint, const std::string& device)
    : impl_(std::make_unique<Impl>(checkpoint, at::Device(device))) {}

TorchNetwork::~TorchNetwork() = default;

void TorchNetwork::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  const size_t width = impl_->game->info().encoding_size();
  std::vector<uint8_t> encodings(positions.size() * width);
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i]->Encode(std::span(encodings).subspan(i * width, width));
  }
  Forward(encodings, outputs);
}

void TorchNetwork::Forward(std::span<const uint8_t> encodings, std::span<float> outputs) {
  if (encodings.empty()) return;
  const c10::NoGradGuard no_grad;
  const c10::OptionalStreamGuard current(impl_->stream->torch_stream());
  const Pass& pass = impl_->PassFor(encodings.size() / impl_->game->info().encoding_size());
  std::ranges::copy(encodings, pass.host_encodings.mutable_data_ptr<uint8_t>());

  pass.encodings.copy_(pass.host_encodings, /*non_blocking=*/true);
  pass.run();
  pass.host_outputs.copy_(pass.outputs, /*non_blocking=*/true);
  impl_->stream->Mark();
  impl_->stream->WaitForMark();
  std::copy_n(pass.host_outputs.const_data_ptr<float>(), outputs.size(), outputs.begin());
  if (!std::ranges::all_of(outputs, [](float x) { return std::isfinite(x); })) {
    throw std::overflow_error("the network overflows half precision; use workers on the CPU");
  }
}

}  // namespace agon
