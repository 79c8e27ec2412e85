#include "nn/torch/torch_graph.h"

#include "ATen/ops/batch_norm.h"
#include "ATen/ops/constant_pad_nd.h"
#include "ATen/ops/conv2d.h"
#include "ATen/ops/layer_norm.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/tensor.h"
#include "nn/parameters.h"

namespace agon {

std::vector<at::Tensor> WalkGraph(const Graph& graph, const at::Tensor& input, LayerRunner run) {
  std::vector<at::Tensor> results(graph.size());
  results[kInputLayer] = input;
  const at::Tensor none;
  for (LayerId id = 1; id < graph.size(); ++id) {
    const Layer& layer = graph[id];
    const at::Tensor& read = results[layer.input];
    results[id] = run(id, layer.detached && read.defined() ? read.detach() : read,
                      layer.addend == kNoLayer ? none : results[layer.addend]);
    for (const LayerId source : {layer.input, layer.addend}) {
      if (source != kNoLayer && graph[source].last_reader == id && !graph[source].holds_output) {
        results[source].reset();
      }
    }
  }
  return results;
}

TorchTensors ConstantsOf(const Graph& graph, at::Device device) {
  TorchTensors constants;
  for (const Layer& layer : graph.layers()) {
    if (layer.operation != Operation::kGather) continue;
    // The input gets a zero in front, for kNoIndex.
    constants[layer.name + ".indices"] = at::tensor(layer.indices).sub(kNoIndex).to(device);
  }
  return constants;
}

at::Tensor ApplyOperation(const Graph& graph, const Layer& layer, const TorchTensors& weights,
                          const at::Tensor& input, at::ScalarType type, bool training) {
  const auto part = [&](const char* suffix) { return weights.at(layer.name + suffix); };
  switch (layer.operation) {
    case Operation::kConvolution: {
      const at::Tensor convolved = at::conv2d(input.to(type), part(".conv.weight").to(type), {},
                                              /*stride=*/1, /*padding=*/layer.kernel / 2);
      return at::batch_norm(convolved, part(".norm.weight"), part(".norm.bias"),
                            part(".norm.running_mean"), part(".norm.running_var"), training,
                            kNormMomentum, kNormEpsilon, /*cudnn_enabled=*/true);
    }
    case Operation::kDense: {
      const at::Tensor matrix = part(".weight").to(type);
      return at::linear(ToRows(input).to(type),
                        graph.matrix_order() == MatrixOrder::kOutputsFirst ? matrix : matrix.t(),
                        part(".bias").to(type));
    }
    case Operation::kLayerNorm:
      return at::layer_norm(input.to(type), {layer.shape.channels}, part(".weight").to(type),
                            part(".bias").to(type), kNormEpsilon);
    case Operation::kGlobalPool:
      return input.to(type).mean({2, 3});
    case Operation::kBroadcast:
      return input.to(type)
          .view({-1, layer.shape.channels, 1, 1})
          .expand({-1, -1, layer.shape.rows, layer.shape.columns})
          .clone(at::MemoryFormat::ChannelsLast);
    case Operation::kGather:
      return at::constant_pad_nd(ToRows(input).to(type), {1, 0})
          .gather(1, part(".indices").expand({input.size(0), -1}));
    default:
      throw std::logic_error("layer " + layer.name + " needs a sequence");
  }
}

at::Tensor Activate(const Layer& layer, const at::Tensor& result, const at::Tensor& addend) {
  if (addend.defined()) result.add_(addend);
  if (layer.activation == Activation::kRelu) result.relu_();
  if (layer.activation == Activation::kTanh) result.tanh_();
  return result;
}

at::Tensor SelectOutput(const Graph& graph, std::string_view name,
                        std::span<const at::Tensor> results) {
  const GraphOutput& output = *graph.FindOutput(name);
  return ToRows(results[output.layer]).narrow(1, output.first, output.count);
}

}  // namespace agon
