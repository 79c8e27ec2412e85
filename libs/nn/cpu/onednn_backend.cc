#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <unordered_map>

#include "absl/cleanup/cleanup.h"
#include "dnnl.hpp"
#include "nn/cpu/backend.h"
#include "nn/cpu/plain_layers.h"
#include "nn/folding.h"
#include "omp.h"

namespace agon {
namespace {

using dnnl::memory;
using Type = memory::data_type;
using Tag = memory::format_tag;

// oneDNN compiles kernels for each batch size, so batches run in pieces of a few sizes: 1, and
// multiples of kPieceStep. Pieces larger than kMaxPiece fall out of the CPU's cache.
constexpr size_t kPieceStep = 4;
constexpr size_t kMaxPiece = 48;

size_t RoundUp(size_t count, size_t step) { return (count + step - 1) / step * step; }

// How many of the `left` positions go in the next piece. Even pieces beat a short last one.
size_t NextPiece(size_t left) {
  if (left <= kPieceStep / 2) return 1;
  const size_t pieces = RoundUp(left, kMaxPiece) / kMaxPiece;
  return std::min(left, RoundUp(left / pieces, kPieceStep));
}

// Activations are laid out by row, column, position and channel, and every convolution or dense
// layer is a 3-D convolution whose last axis is the batch. oneDNN makes one kernel call for each
// line along that axis, and a board's own rows are too short to repay a call. A dense layer's
// kernel covers its whole input.
class OneDnnBackend final : public CpuBackend {
 public:
  OneDnnBackend(const Network& network, Precision precision, LayerObserver observer)
      : graph_(network.graph),
        observer_(std::move(observer)),
        plain_weights_(PlainWeights(network)) {
    const std::vector<bool> in_bytes = LayersInBytes(graph_);
    for (LayerId id = 0; id < graph_.size(); ++id) {
      const Layer& layer = graph_[id];
      Stage& stage = stages_.emplace_back();
      stage.int8 = precision == Precision::kInt8 && in_bytes[id];
      if (stage.int8 && id != kInputLayer) stage.scale = network.activation_scales[id - 1];
      stage.result =
          AddsInPlace(id) ? stages_[layer.addend].result : Allocate(Result(id, kMaxPiece));
      if (layer.is_linear()) SetWeights(id, network.weights);
    }
  }

  void Run(std::span<const uint8_t> encodings, std::span<float> outputs) override {
    // oneDNN would otherwise start a thread for every core of the host.
    const absl::Cleanup restore = [threads = omp_get_max_threads()] {
      omp_set_num_threads(threads);
    };
    omp_set_num_threads(1);
    const size_t width = graph_.input_shape().size();
    for (float* next = outputs.data(); !encodings.empty();) {
      const size_t piece = NextPiece(encodings.size() / width) * width;
      next = RunPiece(encodings.first(piece), next);
      encodings = encodings.subspan(piece);
    }
  }

 private:
  // Returns the end of what it wrote.
  float* RunPiece(std::span<const uint8_t> encodings, float* next) {
    const size_t count = encodings.size() / graph_.input_shape().size();
    const size_t size = count == 1 ? 1 : RoundUp(count, kPieceStep);
    if (stages_[kInputLayer].int8) {
      Interleave(encodings, size, Data<uint8_t>(kInputLayer, size).data());
    } else {
      Interleave(encodings, size, Data<float>(kInputLayer, size).data());
    }
    const std::vector<Step>& steps = StepsFor(size);
    for (LayerId id = 1; id < graph_.size(); ++id) {
      if (graph_[id].is_linear()) {
        if (graph_[id].addend != kNoLayer && !AddsInPlace(id)) CopyAddend(id, size);
        steps[id].primitive.execute(stream_, steps[id].arguments);
        stream_.wait();
      } else {
        RunPlainLayer(graph_[id], plain_weights_, AsFloats(graph_[id].input, size, input_floats_),
                      AsFloats(graph_[id].addend, size, addend_floats_), Data<float>(id, size));
      }
      if (observer_) observer_(id, Data<float>(id, size));
    }
    const std::array wanted = {graph_.FindOutput(kPolicyOutput), graph_.FindOutput(kValueOutput)};
    for (size_t position = 0; position < count; ++position) {
      for (const GraphOutput* output : wanted) next = CopyOutput(*output, position, size, next);
    }
    return next;
  }

  // What a layer keeps between runs.
  struct Stage {
    // Whether its result is unsigned bytes, each step of which is `scale`.
    bool int8 = false;
    float scale = 1;
    memory result;
    // The rest are for convolutions and dense layers.
    memory weights;                      // Plain bytes, to be described by Weights().
    std::vector<memory> packed_weights;  // `weights` in each layout that a kernel has asked for.
    memory weight_scales;
    memory sum_to_result;  // Of a layer with an addend in int8.
    memory bias;
  };

  struct Step {
    dnnl::convolution_forward primitive;
    std::unordered_map<int, memory> arguments;
  };

  // oneDNN adds to what is in a layer's result already. That is best the addend's own memory.
  bool AddsInPlace(LayerId id) const {
    const Layer& layer = graph_[id];
    if (!layer.is_linear() || layer.addend == kNoLayer || layer.addend == layer.input) return false;
    const Layer& addend = graph_[layer.addend];
    return addend.last_reader == id && !addend.holds_output &&
           stages_[layer.addend].int8 == stages_[id].int8;
  }

  // A layer's result for a piece of `size` positions.
  template <typename T>
  std::span<T> Data(LayerId id, size_t size) const {
    return {static_cast<T*>(stages_[id].result.get_data_handle()), size * graph_[id].shape.size()};
  }

  // Empty for kNoLayer. Bytes are converted into `buffer`.
  std::span<const float> AsFloats(LayerId id, size_t size, std::vector<float>& buffer) const {
    if (id == kNoLayer) return {};
    if (!stages_[id].int8) return Data<float>(id, size);
    const std::span<const uint8_t> bytes = Data<uint8_t>(id, size);
    buffer.assign(bytes.begin(), bytes.end());
    for (float& value : buffer) value *= stages_[id].scale;
    return buffer;
  }

  void CopyAddend(LayerId id, size_t size) {
    const LayerId addend = graph_[id].addend;
    if (stages_[id].int8) {
      std::ranges::copy(Data<uint8_t>(addend, size), Data<uint8_t>(id, size).begin());
    } else {
      std::ranges::copy(AsFloats(addend, size, addend_floats_), Data<float>(id, size).begin());
    }
  }

  // Returns the end of what it wrote.
  float* CopyOutput(const GraphOutput& output, size_t position, size_t size, float* to) const {
    const float* result = Data<float>(output.layer, size).data();
    const size_t channels = graph_[output.layer].shape.channels;
    const size_t end = output.first + output.count;
    for (size_t index = output.first; index < end;) {
      const size_t cell = index / channels;
      const size_t channel = index % channels;
      const size_t count = std::min(channels - channel, end - index);
      to = std::copy_n(result + (cell * size + position) * channels + channel, count, to);
      index += count;
    }
    return to;
  }

  memory Allocate(const memory::desc& layout) const { return {layout, engine_}; }

  template <typename T>
  memory Copy(const memory::desc& layout, const std::vector<T>& values) const {
    memory data = Allocate(layout);
    std::memcpy(data.get_data_handle(), values.data(), values.size() * sizeof(T));
    return data;
  }

  // Fills a piece of `size` positions, repeating the last one if there are too few.
  template <typename T>
  void Interleave(std::span<const uint8_t> encodings, size_t size, T* input) const {
    const size_t width = graph_.input_shape().size();
    const size_t planes = graph_.input_shape().channels;
    const size_t last = encodings.size() - width;
    for (size_t plane = 0; plane < planes; ++plane) {
      for (size_t position = 0; position < size; ++position) {
        const uint8_t* from = &encodings[std::min(position * width, last) + plane];
        T* to = input + position * planes + plane;
        for (size_t at = 0; at < width; at += planes) to[at * size] = from[at];
      }
    }
  }

  // `lead`, and then the three axes. A single position has no batch axis, so its columns come last.
  static memory::dims Axes(memory::dims lead, int64_t rows, int64_t columns, int64_t along_batch,
                           size_t size) {
    if (size == 1) lead.push_back(along_batch);
    lead.insert(lead.end(), {rows, columns});
    if (size > 1) lead.push_back(along_batch);
    return lead;
  }

  memory::desc Result(LayerId id, size_t size) const {
    const auto [rows, columns, channels] = graph_[id].shape;
    return {Axes({1, channels}, std::max(1, rows), std::max(1, columns), static_cast<int64_t>(size),
                 size),
            stages_[id].int8 ? Type::u8 : Type::f32, Tag::ndhwc};
  }

  // As the checkpoint has them.
  memory::desc Weights(LayerId id, size_t size) const {
    const Layer& layer = graph_[id];
    const bool dense = layer.operation == Operation::kDense;
    const int rows = dense ? std::max(1, layer.input_shape.rows) : layer.kernel;
    const int columns = dense ? std::max(1, layer.input_shape.columns) : layer.kernel;
    return {Axes({layer.shape.channels, layer.input_shape.channels}, rows, columns, 1, size),
            stages_[layer.input].int8 ? Type::s8 : Type::f32, dense ? Tag::odhwi : Tag::oidhw};
  }

  // In int8, the scales of the input and result are folded into those of the weights and the bias.
  // A layer with an addend sums in the addend's steps, and then scales. A factor on the sum would
  // be compiled in, and oneDNN would keep new kernels for every model.
  void SetWeights(LayerId id, const TensorMap& weights) {
    const Layer& layer = graph_[id];
    Stage& stage = stages_[id];
    const Stage& input = stages_[layer.input];
    const memory::desc per_channel({layer.shape.channels}, Type::f32, Tag::x);
    FoldedLayer folded = FoldLayer(layer, weights);
    if (input.int8) {
      QuantizedWeights quantized =
          QuantizeWeights(folded, std::max(1, layer.kernel * layer.kernel));
      const bool sums_bytes = stage.int8 && layer.addend != kNoLayer;
      const float sum_scale = sums_bytes ? stages_[layer.addend].scale : stage.scale;
      for (float& scale : quantized.scales) scale *= input.scale / sum_scale;
      for (float& bias : folded.bias) bias /= sum_scale;
      if (sums_bytes) {
        stage.sum_to_result = Copy({{1}, Type::f32, Tag::x}, std::vector{stage.scale / sum_scale});
      }
      stage.weights = Copy(Weights(id, 1), quantized.values);
      stage.weight_scales = Copy(per_channel, quantized.scales);
    } else {
      stage.weights = Copy(Weights(id, 1), folded.weights);
    }
    stage.bias = Copy(per_channel, folded.bias);
  }

  memory PackedWeights(LayerId id, size_t size, const memory::desc& layout) {
    Stage& stage = stages_[id];
    for (const memory& packed : stage.packed_weights) {
      if (packed.get_desc() == layout) return packed;
    }
    memory& packed = stage.packed_weights.emplace_back(Allocate(layout));
    memory plain(Weights(id, size), engine_, stage.weights.get_data_handle());
    dnnl::reorder(plain, packed).execute(stream_, plain, packed);
    return packed;
  }

  // Steps run one at a time, so they share one until a larger is needed.
  memory Scratchpad(const memory::desc& layout) {
    if (!scratchpad_ || scratchpad_.get_desc().get_size() < layout.get_size()) {
      scratchpad_ = Allocate(layout);
    }
    return scratchpad_;
  }

  dnnl::primitive_attr Attributes(LayerId id) const {
    const Layer& layer = graph_[id];
    const Stage& stage = stages_[id];
    dnnl::post_ops after;
    if (layer.addend != kNoLayer) after.append_sum();
    // Saturating to an unsigned byte is a ReLU already.
    if (layer.activation == Activation::kRelu && !stage.int8) {
      after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    } else if (layer.activation == Activation::kTanh) {
      after.append_eltwise(dnnl::algorithm::eltwise_tanh, 0, 0);
    }
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    if (stage.weight_scales) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1);
    if (stage.sum_to_result) attributes.set_scales_mask(DNNL_ARG_DST, 0);
    // oneDNN's own scratchpad belongs to the thread that compiled the kernel.
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    return attributes;
  }

  Step Compile(LayerId id, size_t size) {
    const Layer& layer = graph_[id];
    const Stage& stage = stages_[id];
    const memory::desc plain = Weights(id, size);
    const memory::desc source = Result(layer.input, size);
    const memory::desc target = Result(id, size);
    const memory::dims padding = Axes({}, layer.kernel / 2, layer.kernel / 2, 0, size);
    const dnnl::convolution_forward::primitive_desc description(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, source,
        {plain.get_dims(), plain.get_data_type(), Tag::any}, stage.bias.get_desc(), target,
        {1, 1, 1}, padding, padding, Attributes(id));

    Step step{dnnl::convolution_forward(description),
              {{DNNL_ARG_SRC, {source, engine_, stages_[layer.input].result.get_data_handle()}},
               {DNNL_ARG_WEIGHTS, PackedWeights(id, size, description.weights_desc())},
               {DNNL_ARG_BIAS, stage.bias},
               {DNNL_ARG_DST, {target, engine_, stage.result.get_data_handle()}},
               {DNNL_ARG_SCRATCHPAD, Scratchpad(description.scratchpad_desc())}}};
    if (stage.weight_scales) {
      step.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = stage.weight_scales;
    }
    if (stage.sum_to_result) {
      step.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST] = stage.sum_to_result;
    }
    return step;
  }

  // By layer. Only convolutions and dense layers have one.
  const std::vector<Step>& StepsFor(size_t size) {
    if (const auto found = steps_.find(size); found != steps_.end()) return found->second;
    std::vector<Step> steps(graph_.size());
    for (LayerId id = 1; id < graph_.size(); ++id) {
      if (graph_[id].is_linear()) steps[id] = Compile(id, size);
    }
    return steps_[size] = std::move(steps);
  }

  const Graph graph_;
  const LayerObserver observer_;
  const TensorMap plain_weights_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  memory scratchpad_;
  std::vector<Stage> stages_;  // By layer.
  std::map<size_t, std::vector<Step>> steps_;
  std::vector<float> input_floats_;
  std::vector<float> addend_floats_;
};

}  // namespace

std::unique_ptr<CpuBackend> MakeOneDnnBackend(const Network& network, Precision precision,
                                              LayerObserver observer) {
  return std::make_unique<OneDnnBackend>(network, precision, std::move(observer));
}

}  // namespace agon
