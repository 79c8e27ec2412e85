#include "nn/cpu/cpu_network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <unordered_map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "dnnl.hpp"
#include "nn/folding.h"
#include "omp.h"
#include "oneapi/dnnl/dnnl_debug.h"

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

}  // namespace

// Activations are laid out by row, column, position and channel, and every layer is a 3-D
// convolution whose last axis is the batch. oneDNN makes one kernel call for each line along that
// axis, and a board's own rows are too short to repay a call. A dense layer's kernel covers its
// whole input. In int8, activations are unsigned bytes, and the last layer stays in fp32.
class CpuNetwork::Engine {
 public:
  Engine(const Checkpoint& checkpoint, Precision precision)
      : info_(checkpoint.game->info()), int8_(precision == Precision::kInt8) {
    const std::vector<Layer> layers = checkpoint.layers();
    const Extent board = {info_.rows, info_.columns};
    input_ = Allocate(Activations(board, kMaxPiece, info_.planes, int8_));
    for (size_t i = 0; i < layers.size(); ++i) {
      Stage stage{.layer = layers[i],
                  .last = i + 1 == layers.size(),
                  .int8_input = int8_ && i + 1 < layers.size(),
                  .int8_output = int8_ && i + 2 < layers.size()};
      stage.input_extent = i > 0 ? stages_.back().output_extent : board;
      stage.output_extent = stage.layer.dense() ? Extent{1, 1} : board;
      SetWeights(stage, checkpoint, i);
      // A residual layer adds to the block's input where it lies.
      stage.output =
          stage.layer.residual ? stages_[i - 2].output : Allocate(Output(stage, kMaxPiece));
      stages_.push_back(std::move(stage));
    }
  }

  void Run(std::span<const uint8_t> encodings, std::span<float> outputs, const Observer& observer) {
    const size_t count = encodings.size() / info_.encoding_size();
    const size_t size = count == 1 ? 1 : RoundUp(count, kPieceStep);
    if (int8_) {
      Interleave(encodings, size, static_cast<uint8_t*>(input_.get_data_handle()));
    } else {
      Interleave(encodings, size, static_cast<float*>(input_.get_data_handle()));
    }
    const std::vector<Step>& steps = StepsFor(size);
    for (size_t i = 0; i < steps.size(); ++i) {
      steps[i].primitive.execute(stream_, steps[i].arguments);
      if (observer) observer(i, Floats(steps[i].arguments.at(DNNL_ARG_DST)));
    }
    stream_.wait();
    std::ranges::copy(Floats(stages_.back().output).first(outputs.size()), outputs.begin());
  }

 private:
  struct Extent {
    int64_t rows;
    int64_t columns;
  };

  struct Stage {
    Layer layer;
    bool last;
    bool int8_input;
    bool int8_output;
    Extent input_extent;
    Extent output_extent;
    memory weights;                      // Plain bytes, to be described by Weights().
    std::vector<memory> packed_weights;  // `weights` in each layout that a kernel has asked for.
    memory weight_scales;
    memory output_scale;  // Of a residual layer in int8.
    memory bias;
    memory output;
  };

  struct Step {
    dnnl::convolution_forward primitive;
    std::unordered_map<int, memory> arguments;
  };

  static std::span<const float> Floats(const memory& data) {
    return {static_cast<const float*>(data.get_data_handle()),
            data.get_desc().get_size() / sizeof(float)};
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
    const size_t width = info_.encoding_size();
    const size_t planes = info_.planes;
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
  static memory::dims Axes(memory::dims lead, Extent extent, int64_t along_batch, size_t size) {
    if (size == 1) lead.push_back(along_batch);
    lead.insert(lead.end(), {extent.rows, extent.columns});
    if (size > 1) lead.push_back(along_batch);
    return lead;
  }

  static memory::desc Activations(Extent extent, size_t size, int64_t channels, bool int8) {
    return {Axes({1, channels}, extent, static_cast<int64_t>(size), size),
            int8 ? Type::u8 : Type::f32, Tag::ndhwc};
  }

  static memory::desc Output(const Stage& stage, size_t size) {
    return Activations(stage.output_extent, size, stage.layer.outputs, stage.int8_output);
  }

  // As the checkpoint has them.
  static memory::desc Weights(const Stage& stage, size_t size) {
    const Layer& layer = stage.layer;
    const Extent kernel = layer.dense() ? stage.input_extent : Extent{layer.kernel, layer.kernel};
    const int64_t inputs = layer.inputs / (layer.dense() ? kernel.rows * kernel.columns : 1);
    return {Axes({layer.outputs, inputs}, kernel, 1, size), stage.int8_input ? Type::s8 : Type::f32,
            layer.dense() ? Tag::odhwi : Tag::oidhw};
  }

  // In int8, the scales of the input and output are folded into those of the weights and the bias.
  // A residual layer sums in the steps of the block's input, and then scales. A factor on the sum
  // would be compiled in, and oneDNN would keep new kernels for every model.
  void SetWeights(Stage& stage, const Checkpoint& checkpoint, size_t index) const {
    const Layer& layer = stage.layer;
    const memory::desc per_channel({layer.outputs}, Type::f32, Tag::x);
    FoldedLayer folded = FoldLayer(layer, checkpoint.weights);
    if (stage.int8_input) {
      const std::vector<float>& scales = checkpoint.activation_scales;
      const float input_scale = index == 0 ? 1 : scales[index - 1];
      const float output_scale = stage.int8_output ? scales[index] : 1;
      QuantizedWeights quantized =
          QuantizeWeights(folded, layer.dense() ? 1 : layer.kernel * layer.kernel);
      const float sum_scale = layer.residual ? scales[index - 2] : output_scale;
      for (float& scale : quantized.scales) scale *= input_scale / sum_scale;
      for (float& bias : folded.bias) bias /= sum_scale;
      if (layer.residual) {
        stage.output_scale = Copy({{1}, Type::f32, Tag::x}, std::vector{output_scale / sum_scale});
      }
      stage.weights = Copy(Weights(stage, 1), quantized.values);
      stage.weight_scales = Copy(per_channel, quantized.scales);
    } else {
      stage.weights = Copy(Weights(stage, 1), folded.weights);
    }
    stage.bias = Copy(per_channel, folded.bias);
  }

  memory PackedWeights(Stage& stage, size_t size, const memory::desc& layout) {
    for (const memory& packed : stage.packed_weights) {
      if (packed.get_desc() == layout) return packed;
    }
    memory& packed = stage.packed_weights.emplace_back(Allocate(layout));
    memory plain(Weights(stage, size), engine_, stage.weights.get_data_handle());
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

  Step Compile(Stage& stage, const memory& input, size_t size) {
    const Layer& layer = stage.layer;
    dnnl::post_ops after;
    if (layer.residual) after.append_sum();
    // Saturating to an unsigned byte is a ReLU already.
    if (!stage.last && !stage.int8_output) {
      after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    }
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    if (stage.int8_input) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1);
    if (stage.output_scale) attributes.set_scales_mask(DNNL_ARG_DST, 0);
    // oneDNN's own scratchpad belongs to the thread that compiled the kernel.
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);

    const memory::desc plain = Weights(stage, size);
    const memory::desc source =
        Activations(stage.input_extent, size, plain.get_dims()[1], stage.int8_input);
    const memory::desc target = Output(stage, size);
    const memory::dims padding = Axes({}, {layer.kernel / 2, layer.kernel / 2}, 0, size);
    const dnnl::convolution_forward::primitive_desc description(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, source,
        {plain.get_dims(), plain.get_data_type(), Tag::any}, stage.bias.get_desc(), target,
        {1, 1, 1}, padding, padding, attributes);

    Step step{dnnl::convolution_forward(description),
              {{DNNL_ARG_SRC, {source, engine_, input.get_data_handle()}},
               {DNNL_ARG_WEIGHTS, PackedWeights(stage, size, description.weights_desc())},
               {DNNL_ARG_BIAS, stage.bias},
               {DNNL_ARG_DST, {target, engine_, stage.output.get_data_handle()}}}};
    if (stage.int8_input) {
      step.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = stage.weight_scales;
    }
    if (stage.output_scale)
      step.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST] = stage.output_scale;
    step.arguments[DNNL_ARG_SCRATCHPAD] = Scratchpad(description.scratchpad_desc());
    return step;
  }

  const std::vector<Step>& StepsFor(size_t size) {
    if (const auto found = steps_.find(size); found != steps_.end()) return found->second;
    std::vector<Step> steps;
    const memory* input = &input_;
    for (Stage& stage : stages_) {
      steps.push_back(Compile(stage, *input, size));
      input = &stage.output;
    }
    return steps_[size] = std::move(steps);
  }

  const GameInfo& info_;
  const bool int8_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  memory input_;
  memory scratchpad_;
  std::vector<Stage> stages_;
  std::map<size_t, std::vector<Step>> steps_;
};

CpuNetwork::CpuNetwork(const Checkpoint& checkpoint, Precision precision)
    : game_(checkpoint.game), engine_(std::make_unique<Engine>(checkpoint, precision)) {}

CpuNetwork::~CpuNetwork() = default;

void CpuNetwork::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  const size_t width = game_->info().encoding_size();
  encodings_.resize(positions.size() * width);
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i]->Encode(std::span(encodings_).subspan(i * width, width));
  }
  Forward(encodings_, outputs);
}

void CpuNetwork::Forward(std::span<const uint8_t> encodings, std::span<float> outputs,
                         const Observer& observer) {
  // oneDNN would otherwise start a thread for every core of the host.
  const absl::Cleanup restore = [threads = omp_get_max_threads()] { omp_set_num_threads(threads); };
  omp_set_num_threads(1);

  const size_t in_width = game_->info().encoding_size();
  const size_t out_width = EvaluationSize(game_->info());
  const size_t count = encodings.size() / in_width;
  for (size_t done = 0; done < count;) {
    const size_t piece = NextPiece(count - done);
    engine_->Run(encodings.subspan(done * in_width, piece * in_width),
                 outputs.subspan(done * out_width, piece * out_width), observer);
    done += piece;
  }
  for (size_t i = 0; i < count; ++i) {
    const std::span<float> output = outputs.subspan(i * out_width, out_width);
    for (float& value : output.subspan(game_->info().num_actions)) value = std::tanh(value);
  }
}

std::string Int8Kernels() {
  return std::string(absl::StripPrefix(dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa()), "cpu_isa_"));
}

}  // namespace agon
