#include <algorithm>
#include <array>

#include "nn/cpu/backend.h"
#include "nn/cpu/plain_layers.h"
#include "nn/folding.h"
#include "nn/rows/packing.h"
#include "nn/small/kernels.h"

namespace agon {
namespace {

using rows::Aligned;
using rows::PadTo;

// Positions that go through a layer together, and so share the reading of its weights.
constexpr size_t kGroup = 4;
constexpr int kBytesPerWord = 4;

class FusedBackend final : public CpuBackend {
 public:
  explicit FusedBackend(const Network& network)
      : graph_(network.graph),
        policy_(*graph_.FindOutput(kPolicyOutput)),
        value_(*graph_.FindOutput(kValueOutput)),
        stages_(graph_.size()) {
    const std::vector<bool> in_bytes = LayersInBytes(graph_);
    for (LayerId id = 0; id < graph_.size(); ++id) {
      Allocate(id, in_bytes[id]);
      if (in_bytes[id] && id != kInputLayer) stages_[id].scale = network.activation_scales[id - 1];
      if (graph_[id].is_linear()) SetWeights(id, network.weights);
    }
    plain_weights_ = PlainWeights(network);
  }

  void Run(std::span<const uint8_t> encodings, std::span<float> outputs) override {
    const size_t width = graph_.input_shape().size();
    float* next = outputs.data();
    for (size_t first = 0; first < encodings.size(); first += kGroup * width) {
      const size_t count = std::min(kGroup, (encodings.size() - first) / width);
      ReadInput(encodings.subspan(first, count * width));
      for (LayerId id = 1; id < graph_.size(); ++id) RunLayer(id, count);
      for (size_t position = 0; position < count; ++position) {
        for (const GraphOutput* output : {&policy_, &value_}) {
          next = std::copy_n(FloatsOf(output->layer, position).data() + output->first,
                             output->count, next);
        }
      }
    }
  }

 private:
  struct Stage {
    // Its result is in one of these two, by position, cell and channel.
    Aligned<uint8_t> bytes;
    Floats floats;
    // A cell's values. Bytes are padded with zeros.
    int stride = 0;
    // One step of a byte.
    float scale = 1;

    // For a convolution or a dense layer. Its weights have the type of its input.
    Aligned<int8_t> byte_weights;
    Floats float_weights;
    // Each output is sum * scale + bias, in the result's own steps.
    Floats sum_scales;
    Floats biases;

    bool in_bytes() const { return !bytes.empty(); }
  };

  size_t SizeOf(LayerId id) const { return graph_[id].shape.cells() * stages_[id].stride; }
  uint8_t* BytesOf(LayerId id, size_t position) {
    return stages_[id].bytes.data() + position * SizeOf(id);
  }
  std::span<float> FloatsOf(LayerId id, size_t position) {
    return std::span(stages_[id].floats).subspan(position * SizeOf(id), SizeOf(id));
  }

  void Allocate(LayerId id, bool in_bytes) {
    Stage& stage = stages_[id];
    const Shape& shape = graph_[id].shape;
    const int step = id == kInputLayer ? kBytesPerWord : rows::kBlock;
    stage.stride = in_bytes ? PadTo(shape.channels, step) : shape.channels;
    if (in_bytes) {
      stage.bytes.resize(kGroup * SizeOf(id));
    } else {
      stage.floats.resize(kGroup * SizeOf(id));
    }
    const size_t sums =
        std::max<size_t>(kGroup, shape.cells()) * PadTo(shape.channels, rows::kBlock);
    byte_sums_.resize(std::max(byte_sums_.size(), sums));
    float_sums_.resize(byte_sums_.size());
  }

  // A dense layer is a 1x1 convolution whose one cell is its whole input, padding included.
  template <typename T>
  Aligned<T> Pack(const Layer& layer, const std::vector<T>& weights) const {
    const bool dense = layer.operation == Operation::kDense;
    const int stride = stages_[layer.input].stride;
    const int channels = layer.input_shape.channels;
    const int side = std::max(1, layer.kernel);
    const size_t per_output = weights.size() / layer.shape.channels;
    const int inputs = dense ? static_cast<int>(SizeOf(layer.input)) : stride;
    return rows::PackWeights<T>(
        {layer.shape.channels, inputs, side}, [&](int output, int input, int row, int column) {
          if (input % stride >= channels) return T{0};
          const int unpadded = input / stride * channels + input % stride;
          return weights[output * per_output + ((unpadded * side + row) * side + column)];
        });
  }

  void SetWeights(LayerId id, const TensorMap& weights) {
    const Layer& layer = graph_[id];
    Stage& stage = stages_[id];
    const Stage& input = stages_[layer.input];
    const FoldedLayer folded = FoldLayer(layer, weights);
    std::vector<float> steps(layer.shape.channels, 1);
    if (input.in_bytes()) {
      const QuantizedWeights quantized =
          QuantizeWeights(folded, std::max(1, layer.kernel * layer.kernel));
      stage.byte_weights = Pack(layer, quantized.values);
      steps = quantized.scales;
    } else {
      stage.float_weights = Pack(layer, folded.weights);
    }
    stage.sum_scales.resize(PadTo(layer.shape.channels, rows::kBlock));
    stage.biases.resize(stage.sum_scales.size());
    for (int i = 0; i < layer.shape.channels; ++i) {
      stage.sum_scales[i] = steps[i] * input.scale / stage.scale;
      stage.biases[i] = folded.bias[i] / stage.scale;
    }
  }

  void ReadInput(std::span<const uint8_t> encodings) {
    Stage& input = stages_[kInputLayer];
    const size_t planes = graph_.input_shape().channels;
    const size_t stride = input.stride;
    const size_t cells = encodings.size() / planes;
    uint8_t* const to = input.bytes.data();
    if (!input.in_bytes()) {
      std::ranges::copy(encodings, input.floats.begin());
    } else if (stride == planes) {
      std::ranges::copy(encodings, to);
    } else {
      for (size_t plane = 0; plane < planes; ++plane) {
        for (size_t cell = 0; cell < cells; ++cell) {
          to[cell * stride + plane] = encodings[cell * planes + plane];
        }
      }
    }
  }

  void RunLayer(LayerId id, size_t count) {
    const Layer& layer = graph_[id];
    if (layer.operation == Operation::kDense) {
      RunLinear(id, 0, {1, static_cast<int>(count), 1}, SizeOf(layer.input));
    }
    for (size_t position = 0; position < count; ++position) {
      if (layer.operation == Operation::kConvolution) {
        RunLinear(id, position, {layer.shape.rows, layer.shape.columns, layer.kernel},
                  stages_[layer.input].stride);
      }
      if (stages_[id].in_bytes()) continue;
      const std::span<const float> addend = AsFloats(layer.addend, position, addend_floats_);
      if (layer.is_linear()) {
        AddAndActivate(addend.data(), layer.activation, FloatsOf(id, position));
      } else {
        RunPlainLayer(layer, plain_weights_, AsFloats(layer.input, position, input_floats_), addend,
                      FloatsOf(id, position));
      }
    }
  }

  // A result in floats still needs its addend and its activation.
  void RunLinear(LayerId id, size_t position, const rows::Board& board, size_t inputs) {
    const Layer& layer = graph_[id];
    const Stage& stage = stages_[id];
    const int outputs = static_cast<int>(stage.biases.size());
    const int cells = board.rows * board.columns;
    if (!stages_[layer.input].in_bytes()) {
      float_kernels_.convolve({board, FloatsOf(layer.input, position).data(),
                               static_cast<int>(inputs), stage.float_weights.data(), outputs,
                               float_sums_.data()});
      ScaleSums(stage, cells, float_sums_.data(), FloatsOf(id, position).data());
      return;
    }
    byte_kernels_.convolve({board, BytesOf(layer.input, position),
                            static_cast<int>(inputs / kBytesPerWord), stage.byte_weights.data(),
                            outputs, byte_sums_.data()});
    if (!stage.in_bytes()) {
      ScaleSums(stage, cells, byte_sums_.data(), FloatsOf(id, position).data());
      return;
    }
    const bool adds = layer.addend != kNoLayer;
    byte_kernels_.requantize({cells, outputs, byte_sums_.data(), stage.sum_scales.data(),
                              stage.biases.data(), adds ? BytesOf(layer.addend, position) : nullptr,
                              adds ? stages_[layer.addend].scale / stage.scale : 0,
                              BytesOf(id, position)});
  }

  template <typename Sum>
  static void ScaleSums(const Stage& stage, size_t cells, const Sum* sums, float* result) {
    const size_t channels = stage.stride;
    const size_t padded = stage.biases.size();
    if (channels < cells) {
      for (size_t i = 0; i < channels; ++i) {
        const float scale = stage.sum_scales[i];
        const float bias = stage.biases[i];
        for (size_t cell = 0; cell < cells; ++cell)
          result[cell * channels + i] = static_cast<float>(sums[cell * padded + i]) * scale + bias;
      }
      return;
    }
    for (size_t cell = 0; cell < cells; ++cell) {
      AGON_INDEPENDENT_ITERATIONS
      for (size_t i = 0; i < channels; ++i) {
        result[cell * channels + i] =
            static_cast<float>(sums[cell * padded + i]) * stage.sum_scales[i] + stage.biases[i];
      }
    }
  }

  // Empty for kNoLayer. Bytes are converted into `buffer`.
  std::span<const float> AsFloats(LayerId id, size_t position, Floats& buffer) {
    if (id == kNoLayer) return {};
    const Stage& stage = stages_[id];
    if (!stage.in_bytes()) return FloatsOf(id, position);
    const Shape& shape = graph_[id].shape;
    buffer.resize(std::max<size_t>(buffer.size(), shape.size()));
    const bool padded = stage.stride != shape.channels;
    const size_t lines = padded ? shape.cells() : 1;
    const size_t length = shape.size() / lines;
    const float scale = stage.scale;
    for (size_t line = 0; line < lines; ++line) {
      const uint8_t* from = BytesOf(id, position) + line * stage.stride;
      float* to = &buffer[line * length];
      Vectorized([&](auto /*lanes*/) {
        AGON_INDEPENDENT_ITERATIONS
        for (size_t i = 0; i < length; ++i) to[i] = scale * static_cast<float>(from[i]);
      });
    }
    return std::span(buffer).first(shape.size());
  }

  const rows::ByteKernels& byte_kernels_ = *rows::FindByteKernels();
  const rows::FloatKernels& float_kernels_ = *rows::FindFloatKernels(/*wants_bf16=*/false);
  const Graph graph_;
  const GraphOutput policy_;
  const GraphOutput value_;
  std::vector<Stage> stages_;  // By layer.
  TensorMap plain_weights_;
  Aligned<int32_t> byte_sums_;
  Floats float_sums_;
  Floats input_floats_;
  Floats addend_floats_;
};

}  // namespace

std::unique_ptr<CpuBackend> MakeFusedBackend(const Network& network) {
  // The input's cells are padded differently from a result's.
  const auto covered = [](const Layer& layer) {
    return layer.kernel <= 3 && layer.addend != kInputLayer;
  };
  if (rows::FindByteKernels() == nullptr || !std::ranges::all_of(network.graph.layers(), covered)) {
    return nullptr;
  }
  return std::make_unique<FusedBackend>(network);
}

}  // namespace agon
