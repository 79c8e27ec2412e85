#include "nn/graph_text.h"

#include <array>

#include "base/json.h"
#include "base/status.h"
#include "base/text.h"

namespace agon {
namespace {

using Names = std::span<const std::string_view>;

// In the order of their enumerations.
constexpr auto kOperations = std::to_array<std::string_view>(
    {"input", "convolution", "dense", "gru", "layer_norm", "global_pool", "broadcast", "gather"});
constexpr auto kActivations = std::to_array<std::string_view>({"none", "relu", "tanh"});
constexpr auto kMatrixOrders = std::to_array<std::string_view>({"outputs_first", "inputs_first"});

constexpr int kLongestSide = 1 << 16;
constexpr int kMostNesting = 4;

template <typename Enum>
absl::StatusOr<Enum> Named(Names names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return absl::InvalidArgumentError("this build has no " + Quote(name));
  return static_cast<Enum>(found - names.begin());
}

Json LayerToJson(const Layer& layer) {
  Json json = {{"name", layer.name},
               {"operation", kOperations[static_cast<size_t>(layer.operation)]},
               {"input", layer.input},
               {"channels", layer.shape.channels},
               {"activation", kActivations[static_cast<size_t>(layer.activation)]}};
  if (layer.kernel > 0) json["kernel"] = layer.kernel;
  if (layer.addend != kNoLayer) json["addend"] = layer.addend;
  if (layer.detached) json["detached"] = true;
  if (!layer.indices.empty()) json["indices"] = layer.indices;
  return json;
}

// The functions below throw if a field is missing or has the wrong type.

absl::Status AddLayer(const Json& json, Graph& graph) {
  Layer layer;
  layer.name = json.at("name");
  AGON_ASSIGN_OR_RETURN(layer.operation, Named<Operation>(kOperations, json.at("operation")));
  AGON_ASSIGN_OR_RETURN(layer.activation, Named<Activation>(kActivations, json.at("activation")));
  layer.input = json.at("input");
  layer.kernel = json.value("kernel", 0);
  layer.addend = json.value("addend", kNoLayer);
  layer.detached = json.value("detached", false);
  layer.indices = json.value("indices", std::vector<int>());
  return graph.TryLayer(std::move(layer), json.at("channels")).status();
}

absl::StatusOr<Graph> GraphFromJson(const Json& json) {
  const Json& input = json.at("input");
  const Shape shape{input.at("rows"), input.at("columns"), input.at("channels")};
  if (shape.rows < 0 || shape.columns < 0 || (shape.rows == 0) != (shape.columns == 0) ||
      std::max(shape.rows, shape.columns) > kLongestSide || shape.channels <= 0 ||
      shape.cells() > INT32_MAX / shape.channels) {
    return absl::InvalidArgumentError("its input's size is out of range");
  }
  AGON_ASSIGN_OR_RETURN(const auto order, Named<MatrixOrder>(kMatrixOrders, json.at("matrices")));
  Graph graph(shape, order);
  json.at("settings").get_to(graph.settings);
  for (const Json& layer : json.at("layers")) AGON_RETURN_IF_ERROR(AddLayer(layer, graph));
  for (const Json& output : json.at("outputs")) {
    AGON_RETURN_IF_ERROR(graph.TryOutput(
        {output.at("name"), output.at("layer"), output.at("first"), output.at("count")}));
  }
  return graph;
}

}  // namespace

std::string GraphToText(const Graph& graph) {
  const auto [rows, columns, channels] = graph.input_shape();
  Json json = {{"settings", graph.settings},
               {"matrices", kMatrixOrders[static_cast<size_t>(graph.matrix_order())]},
               {"input", {{"rows", rows}, {"columns", columns}, {"channels", channels}}}};
  for (const Layer& layer : graph.layers().subspan(1)) json["layers"].push_back(LayerToJson(layer));
  for (const auto& [name, layer, first, count] : graph.outputs()) {
    json["outputs"].push_back(
        {{"name", name}, {"layer", layer}, {"first", first}, {"count", count}});
  }
  return Dump(json);
}

absl::StatusOr<Graph> ParseGraph(std::string_view text) {
  // Whatever is nested deeper is dropped, so that no walk through it can exhaust the stack.
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= kMostNesting; };
  try {
    return GraphFromJson(Json::parse(text, shallow));
  } catch (const Json::exception&) {
    return absl::InvalidArgumentError("its description is damaged");
  }
}

}  // namespace agon
