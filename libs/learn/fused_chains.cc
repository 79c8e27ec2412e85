#include "learn/fused_chains.h"

#include "ATen/Parallel.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/empty_like.h"
#include "torch/csrc/autograd/custom_function.h"

namespace agon {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

void OnTorchThreads(int64_t count, absl::FunctionRef<void(int64_t)> work) {
  at::parallel_for(0, count, /*grain_size=*/1, [&](int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) work(index);
  });
}

at::Tensor ByCell(const at::Tensor& board) {
  return board.contiguous(at::MemoryFormat::ChannelsLast);
}

at::Tensor EmptyByCell(at::IntArrayRef sizes) {
  return at::empty(sizes, at::kFloat, at::MemoryFormat::ChannelsLast);
}

float* DataOf(const at::Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr<float>() : nullptr;
}

// `tensors` are each layer's weights, gains and biases in turn.
std::vector<Tower::Parameters> AsParameters(at::TensorList tensors) {
  std::vector<Tower::Parameters> parameters;
  for (size_t i = 0; i < tensors.size(); i += 3) {
    parameters.push_back({DataOf(tensors[i]), DataOf(tensors[i + 1]), DataOf(tensors[i + 2])});
  }
  return parameters;
}

// What a chain's node needs that takes no gradient.
struct ChainCall : torch::CustomClassHolder {
  Tower* tower = nullptr;
  std::vector<Tower::RunningStatistics> running;
  int64_t outputs = 0;
};

// NOLINTBEGIN(readability-identifier-naming): LibTorch's names.
struct ChainFunction : torch::autograd::Function<ChainFunction> {
  // `tensors` are the input, and then the parameters.
  static at::Tensor forward(AutogradContext* context, at::TensorList tensors,
                            const c10::intrusive_ptr<ChainCall>& call) {
    const at::Tensor& input = tensors[0];
    at::Tensor output = EmptyByCell({input.size(0), call->outputs, input.size(2), input.size(3)});
    call->tower->Forward(AsParameters(tensors.slice(1)), call->running,
                         {DataOf(input), static_cast<size_t>(input.numel())}, DataOf(output));
    context->saved_data["call"] = c10::IValue::make_capsule(call);
    context->save_for_backward(tensors.vec());
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& of_outputs) {
    variable_list gradients = context->get_saved_variables();
    for (at::Tensor& tensor : gradients) {
      tensor = tensor.dim() == 4 ? EmptyByCell(tensor.sizes()) : at::empty_like(tensor);
    }
    if (!context->needs_input_grad(0)) gradients[0].reset();
    const auto& call = static_cast<const ChainCall&>(*context->saved_data["call"].toCapsule());
    call.tower->Backward(DataOf(ByCell(of_outputs[0])),
                         AsParameters(at::TensorList(gradients).slice(1)), DataOf(gradients[0]));
    gradients.emplace_back();  // For the call.
    return gradients;
  }
};
// NOLINTEND(readability-identifier-naming)

// Whether the layers from `first` to `last` are a chain of which only the last result is needed
// outside. A tanh can be left to LibTorch only at the end.
bool IsChain(const Graph& graph, LayerId first, LayerId last) {
  std::vector<int> adders(graph.size());
  for (LayerId id = first; id <= last; ++id) {
    const Layer& layer = graph[id];
    if (layer.operation != Operation::kConvolution || layer.kernel > 3) return false;
    if (layer.addend != kNoLayer && (layer.addend < first || ++adders[layer.addend] > 1))
      return false;
    if (id > first && (layer.input != id - 1 || layer.detached)) return false;
    if (id < last &&
        (layer.last_reader > last || layer.holds_output || layer.activation == Activation::kTanh))
      return false;
  }
  return true;
}

TowerShape ShapeOfChain(const Graph& graph, LayerId first, LayerId last) {
  const auto [rows, columns, inputs] = graph[first].input_shape;
  TowerShape shape{rows, columns, inputs};
  for (const Layer& layer : graph.layers().subspan(first, last + 1 - first)) {
    shape.layers.push_back(
        {layer.kernel, layer.shape.channels, layer.activation == Activation::kRelu,
         layer.addend == kNoLayer ? TowerShape::Layer::kNoAddend : layer.addend - first});
  }
  return shape;
}

}  // namespace

FusedChains::FusedChains(const Graph& graph, bool bf16) : graph_(graph), covered_(graph.size()) {
  if (rows::FindFloatKernels(bf16) == nullptr) return;
  for (LayerId first = 1; first < graph.size(); ++first) {
    LayerId last = graph.size() - 1;
    while (last >= first && !IsChain(graph, first, last)) --last;
    if (last < first) continue;
    const rows::FloatKernels& kernels = *rows::FindFloatKernels(bf16 && !graph[last].holds_output);
    chains_[first] = {last,
                      Tower::Create(ShapeOfChain(graph, first, last), kernels, OnTorchThreads)};
    std::fill(covered_.begin() + first, covered_.begin() + last + 1, true);
    first = last;
  }
}

at::Tensor FusedChains::Train(LayerId id, const TorchTensors& weights,
                              const at::Tensor& input) const {
  const auto found = chains_.find(id);
  if (found == chains_.end()) return input;
  const auto& [last, tower] = found->second;
  const auto call = c10::make_intrusive<ChainCall>();
  call->tower = tower.get();
  call->outputs = graph_[last].shape.channels;
  variable_list tensors = {ByCell(input)};
  for (const Layer& layer : graph_.layers().subspan(id, last + 1 - id)) {
    const auto part = [&](const char* suffix) { return weights.at(layer.name + suffix); };
    tensors.insert(tensors.end(),
                   {ByCell(part(".conv.weight")), part(".norm.weight"), part(".norm.bias")});
    call->running.push_back(
        {DataOf(part(".norm.running_mean")), DataOf(part(".norm.running_var"))});
  }
  const at::Tensor result = ChainFunction::apply(at::TensorList(tensors), call);
  return graph_[last].activation == Activation::kTanh ? result.tanh() : result;
}

}  // namespace agon
