#include "inference/cpu_network.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <unordered_map>

#include "absl/cleanup/cleanup.h"
#include "dnnl.hpp"
#include "inference/folding.h"
#include "omp.h"

namespace agon {
namespace {

using dnnl::memory;
using Type = memory::data_type;
using Tag = memory::format_tag;

// Batches run in pieces whose sizes are powers of two up to this, since oneDNN compiles a kernel
// for each size. Larger pieces fall out of the CPU's cache.
constexpr size_t kMaxPiece = 32;

}  // namespace

// Every layer is a convolution on channels-last data; a dense layer is one on a 1x1 board. In int8,
// activations are unsigned bytes, and the last layer stays in fp32.
class CpuNetwork::Engine {
 public:
  Engine(const Checkpoint& checkpoint, Precision precision)
      : info_(checkpoint.game->info()), int8_(precision == Precision::kInt8) {
    const std::vector<Layer> layers = checkpoint.layers();
    input_ = Allocate(Activations(kMaxPiece, info_.planes, true, int8_));
    for (size_t i = 0; i < layers.size(); ++i) {
      Stage stage{.layer = layers[i],
                  .last = i + 1 == layers.size(),
                  .int8_input = int8_ && i + 1 < layers.size(),
                  .int8_output = int8_ && i + 2 < layers.size()};
      SetWeights(stage, checkpoint, i);
      // A residual layer adds to the block's input where it lies.
      stage.output =
          stage.layer.residual ? stages_[i - 2].output : Allocate(Output(stage, kMaxPiece));
      stages_.push_back(std::move(stage));
    }
  }

  void Run(std::span<const uint8_t> encodings, std::span<float> outputs, const Observer& observer) {
    const size_t size = encodings.size() / info_.encoding_size();
    if (int8_) {
      std::ranges::copy(encodings, static_cast<uint8_t*>(input_.get_data_handle()));
    } else {
      std::ranges::copy(encodings, static_cast<float*>(input_.get_data_handle()));
    }
    const std::vector<Step>& steps = StepsFor(size);
    for (size_t i = 0; i < steps.size(); ++i) {
      steps[i].primitive.execute(stream_, steps[i].arguments);
      if (observer) observer(i, Floats(steps[i].arguments.at(DNNL_ARG_DST)));
    }
    stream_.wait();
    std::ranges::copy(Floats(steps.back().arguments.at(DNNL_ARG_DST)), outputs.begin());
  }

 private:
  struct Stage {
    Layer layer;
    bool last;
    bool int8_input;
    bool int8_output;
    float residual_scale = 1;
    memory weights;
    std::vector<memory> packed_weights;  // `weights` in each layout that a kernel has asked for.
    memory weight_scales;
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

  memory::desc Activations(size_t size, int64_t channels, bool board, bool int8) const {
    return {
        {static_cast<int64_t>(size), channels, board ? info_.rows : 1, board ? info_.columns : 1},
        int8 ? Type::u8 : Type::f32,
        Tag::nhwc};
  }

  memory::desc Output(const Stage& stage, size_t size) const {
    return Activations(size, stage.layer.outputs, !stage.layer.dense(), stage.int8_output);
  }

  // In int8, the scales of the input and output are folded into those of the weights and the bias.
  void SetWeights(Stage& stage, const Checkpoint& checkpoint, size_t index) const {
    const Layer& layer = stage.layer;
    const int64_t side = std::max<int64_t>(layer.kernel, 1);
    const memory::dims dims = {layer.outputs, layer.inputs, side, side};
    const memory::desc per_channel({layer.outputs}, Type::f32, Tag::x);
    FoldedLayer folded = FoldLayer(layer, checkpoint.weights);
    if (stage.int8_input) {
      const std::vector<float>& scales = checkpoint.activation_scales;
      const float input_scale = index == 0 ? 1 : scales[index - 1];
      const float output_scale = stage.int8_output ? scales[index] : 1;
      QuantizedWeights quantized = QuantizeWeights(folded);
      for (float& scale : quantized.scales) scale *= input_scale / output_scale;
      for (float& bias : folded.bias) bias /= output_scale;
      if (layer.residual) stage.residual_scale = scales[index - 2] / output_scale;
      stage.weights = Copy({dims, Type::s8, Tag::oihw}, quantized.values);
      stage.weight_scales = Copy(per_channel, quantized.scales);
    } else {
      stage.weights = Copy({dims, Type::f32, Tag::oihw}, folded.weights);
    }
    stage.bias = Copy(per_channel, folded.bias);
  }

  memory PackedWeights(Stage& stage, const memory::desc& layout) {
    for (const memory& packed : stage.packed_weights) {
      if (packed.get_desc() == layout) return packed;
    }
    memory& packed = stage.packed_weights.emplace_back(Allocate(layout));
    dnnl::reorder(stage.weights, packed).execute(stream_, stage.weights, packed);
    return packed;
  }

  Step Compile(Stage& stage, const memory& input, size_t size) {
    const Layer& layer = stage.layer;
    dnnl::post_ops after;
    if (layer.residual) after.append_sum(stage.residual_scale);
    // Saturating to an unsigned byte is a ReLU already.
    if (!stage.last && !stage.int8_output) {
      after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    }
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    if (stage.int8_input) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1);

    const memory::desc plain = stage.weights.get_desc();
    const memory::desc source = Activations(size, layer.inputs, !layer.dense(), stage.int8_input);
    const memory::desc target = Output(stage, size);
    const memory::dims padding(2, layer.kernel / 2);
    const dnnl::convolution_forward::primitive_desc description(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, source,
        {plain.get_dims(), plain.get_data_type(), Tag::any}, stage.bias.get_desc(), target, {1, 1},
        padding, padding, attributes);

    Step step{dnnl::convolution_forward(description),
              {{DNNL_ARG_SRC, {source, engine_, input.get_data_handle()}},
               {DNNL_ARG_WEIGHTS, PackedWeights(stage, description.weights_desc())},
               {DNNL_ARG_BIAS, stage.bias},
               {DNNL_ARG_DST, {target, engine_, stage.output.get_data_handle()}}}};
    if (stage.int8_input) {
      step.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = stage.weight_scales;
    }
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
    const size_t piece = std::min(kMaxPiece, std::bit_floor(count - done));
    engine_->Run(encodings.subspan(done * in_width, piece * in_width),
                 outputs.subspan(done * out_width, piece * out_width), observer);
    done += piece;
  }
  for (size_t at = out_width - 1; at < count * out_width; at += out_width) {
    outputs[at] = std::tanh(outputs[at]);
  }
}

}  // namespace agon
