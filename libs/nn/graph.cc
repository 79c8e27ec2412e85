#include "nn/graph.h"

#include "absl/log/absl_check.h"
#include "base/status.h"
#include "base/text.h"

namespace agon {
namespace {

// Far beyond any network that fits a checkpoint, and small enough that no size can overflow.
constexpr int kMostLayers = 4096;
constexpr int64_t kMostLayerSize = int64_t{1} << 30;
constexpr int kWidestKernel = 255;

absl::Status Expect(bool holds, std::string_view fault) {
  return holds ? absl::OkStatus() : absl::InvalidArgumentError(fault);
}

absl::StatusOr<Shape> ShapeOf(const Layer& layer, int channels, const Shape& graph_input) {
  const Shape& input = layer.input_shape;
  switch (layer.operation) {
    case Operation::kConvolution:
      AGON_RETURN_IF_ERROR(
          Expect(input.is_board() && layer.kernel % 2 == 1 && layer.kernel <= kWidestKernel,
                 "a convolution needs a board, and a kernel of odd size"));
      return Shape{input.rows, input.columns, channels};
    case Operation::kDense:
      return Shape{.channels = channels};
    case Operation::kGru:
      AGON_RETURN_IF_ERROR(Expect(
          !input.is_board() && layer.addend == kNoLayer && layer.activation == Activation::kNone,
          "a GRU reads a vector, and has no addend or activation"));
      return Shape{.channels = channels};
    case Operation::kLayerNorm:
      AGON_RETURN_IF_ERROR(Expect(!input.is_board(), "layer normalisation needs a vector"));
      return input;
    case Operation::kGlobalPool:
      AGON_RETURN_IF_ERROR(Expect(input.is_board(), "pooling needs a board"));
      return Shape{.channels = input.channels};
    case Operation::kBroadcast:
      AGON_RETURN_IF_ERROR(Expect(!input.is_board() && graph_input.is_board(),
                                  "broadcasting needs a vector, and a board to spread it over"));
      return Shape{graph_input.rows, graph_input.columns, input.channels};
    case Operation::kGather:
      AGON_RETURN_IF_ERROR(
          Expect(std::ranges::all_of(layer.indices,
                                     [&](int i) { return i >= kNoIndex && i < input.size(); }),
                 "it gathers from outside its input"));
      return Shape{.channels = static_cast<int>(layer.indices.size())};
    default:
      return absl::InvalidArgumentError("a graph has one input");
  }
}

}  // namespace

Graph::Graph(const Shape& input, MatrixOrder order) : matrix_order_(order) {
  layers_.emplace_back().shape = input;
}

LayerId Graph::Convolution(std::string name, LayerId input, int channels, int kernel,
                           const LayerOptions& options) {
  return Add(std::move(name), Operation::kConvolution, input, channels, kernel, options);
}

LayerId Graph::Dense(std::string name, LayerId input, int units, const LayerOptions& options) {
  return Add(std::move(name), Operation::kDense, input, units, /*kernel=*/0, options);
}

LayerId Graph::Gru(std::string name, LayerId input, int units) {
  return Add(std::move(name), Operation::kGru, input, units, /*kernel=*/0, {});
}

LayerId Graph::LayerNorm(std::string name, LayerId input, const LayerOptions& options) {
  return Add(std::move(name), Operation::kLayerNorm, input, /*channels=*/0, /*kernel=*/0, options);
}

LayerId Graph::GlobalPool(std::string name, LayerId input, const LayerOptions& options) {
  return Add(std::move(name), Operation::kGlobalPool, input, /*channels=*/0, /*kernel=*/0, options);
}

LayerId Graph::Broadcast(std::string name, LayerId input, const LayerOptions& options) {
  return Add(std::move(name), Operation::kBroadcast, input, /*channels=*/0, /*kernel=*/0, options);
}

LayerId Graph::Gather(std::string name, LayerId input, std::vector<int> indices,
                      const LayerOptions& options) {
  return TryLayer({options, std::move(name), Operation::kGather, input, /*kernel=*/0,
                   std::move(indices)},
                  /*channels=*/0)
      .value();
}

void Graph::Output(std::string name, LayerId layer) {
  Output({std::move(name), layer, 0, layers_.at(layer).shape.size()});
}

void Graph::Output(GraphOutput output) { ABSL_CHECK_OK(TryOutput(std::move(output))); }

absl::StatusOr<LayerId> Graph::TryLayer(Layer layer, int channels) {
  const auto check = [&]() -> absl::Status {
    AGON_RETURN_IF_ERROR(Expect(size() < kMostLayers, "there are too many layers"));
    AGON_RETURN_IF_ERROR(Expect(std::ranges::count(layers_, layer.name, &Layer::name) == 0,
                                "it needs a name of its own"));
    AGON_RETURN_IF_ERROR(Expect(Has(layer.input) && (layer.addend == kNoLayer || Has(layer.addend)),
                                "it may read only earlier layers"));
    AGON_RETURN_IF_ERROR(Expect(layer.operation != Operation::kGru || gru_ == kNoLayer,
                                "a graph has at most one GRU"));
    AGON_RETURN_IF_ERROR(Expect(layer.operation == Operation::kConvolution || layer.kernel == 0,
                                "only a convolution has a kernel"));
    layer.input_shape = layers_[layer.input].shape;
    AGON_ASSIGN_OR_RETURN(layer.shape, ShapeOf(layer, channels, input_shape()));
    AGON_RETURN_IF_ERROR(Expect(layer.shape.channels > 0 && layer.shape.size() <= kMostLayerSize,
                                "its size is out of range"));
    return Expect(layer.addend == kNoLayer || layers_[layer.addend].shape == layer.shape,
                  "its addend has another shape");
  };
  AGON_RETURN_IF_ERROR(Annotate(check(), "layer " + Quote(layer.name)));

  const LayerId id = size();
  layers_[layer.input].last_reader = id;
  if (layer.addend != kNoLayer) layers_[layer.addend].last_reader = id;
  if (layer.operation == Operation::kGru) gru_ = id;
  layers_.push_back(std::move(layer));
  return id;
}

absl::Status Graph::TryOutput(GraphOutput output) {
  if (FindOutput(output.name) != nullptr || !Has(output.layer) || output.layer == kInputLayer ||
      output.first < 0 || output.count <= 0 ||
      output.count > layers_[output.layer].shape.size() - output.first) {
    return absl::InvalidArgumentError(absl::StrCat(
        "output ", Quote(output.name), " needs a name of its own, and a place within a layer"));
  }
  layers_[output.layer].holds_output = true;
  outputs_.push_back(std::move(output));
  return absl::OkStatus();
}

const GraphOutput* Graph::FindOutput(std::string_view name) const {
  const auto found = std::ranges::find(outputs_, name, &GraphOutput::name);
  return found == outputs_.end() ? nullptr : &*found;
}

std::vector<LayerId> Graph::LayersFor(LayerId wanted, LayerId given) const {
  std::vector<bool> needed(layers_.size());
  needed[wanted] = true;
  std::vector<LayerId> ids;
  for (LayerId id = wanted; id > kInputLayer; --id) {
    if (!needed[id] || id == given) continue;
    ids.push_back(id);
    needed[layers_[id].input] = true;
    if (layers_[id].addend != kNoLayer) needed[layers_[id].addend] = true;
  }
  std::ranges::reverse(ids);
  return ids;
}

LayerId Graph::Add(std::string name, Operation operation, LayerId input, int channels, int kernel,
                   const LayerOptions& options) {
  return TryLayer({options, std::move(name), operation, input, kernel}, channels).value();
}

}  // namespace agon
