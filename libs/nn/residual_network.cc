#include "nn/residual_network.h"

#include "absl/strings/str_cat.h"
#include "search/values.h"

namespace agon {
namespace {

constexpr const char* kCellHeadsSetting = "cell_heads";
constexpr LayerOptions kWithRelu = {.activation = Activation::kRelu};
constexpr double kOutputGain = 0.1;
// From the start, to own a third of the board more than the opponent is a likely win.
constexpr double kInitialWeightOfLead = 3;

// Its last layer is the trunk's end.
Graph Tower(const GameInfo& game, const ResidualShape& shape) {
  Graph graph({game.rows, game.columns, game.planes}, MatrixOrder::kOutputsFirst);
  graph.settings = {
      {"blocks", shape.blocks}, {"channels", shape.channels}, {"hidden_units", shape.hidden_units}};
  LayerId trunk = graph.Convolution("stem", kInputLayer, shape.channels, 3, kWithRelu);
  for (int block = 0; block < shape.blocks; ++block) {
    const std::string name = absl::StrCat("blocks.", block);
    const LayerId first = graph.Convolution(name + ".first", trunk, shape.channels, 3, kWithRelu);
    trunk = graph.Convolution(name + ".second", first, shape.channels, 3,
                              {.addend = trunk, .activation = Activation::kRelu});
  }
  return graph;
}

// Gives the mover's lead in cells, as a share of the board. No gradient flows back through it.
LayerId AddOwnership(Graph& graph, LayerId trunk) {
  const LayerId ownership = graph.Convolution(
      "ownership", trunk, 1, 1, {.activation = Activation::kTanh, .initial_gain = kOutputGain});
  graph.Output(kOwnershipOutput, ownership);
  return graph.GlobalPool("lead", ownership, {.detached = true});
}

void AddCellPolicy(Graph& graph, LayerId trunk, LayerId hidden,
                   std::span<const ActionPlace> places) {
  const int kinds = std::ranges::max(places, {}, &ActionPlace::kind).kind + 1;
  std::vector<int> indices;
  for (const auto& [cell, kind] : places) {
    indices.push_back(cell == ActionPlace::kOffBoard ? kNoIndex : cell * kinds + kind);
  }
  const LayerOptions small = {.initial_gain = kOutputGain};
  const LayerId by_cell = graph.Convolution("cell_logits", trunk, kinds, 1, small);
  const LayerId overall =
      graph.Dense("board_logits", hidden, static_cast<int>(places.size()), small);
  graph.Output(kPolicyOutput,
               graph.Gather("policy", by_cell, std::move(indices), {.addend = overall}));
}

}  // namespace

Graph ResidualNetwork(const GameInfo& game, const ResidualShape& shape) {
  Graph graph = Tower(game, shape);
  graph.settings["head_channels"] = shape.head_channels;
  const LayerId head =
      graph.Convolution("head", graph.size() - 1, shape.head_channels, 1, kWithRelu);
  const LayerId hidden = graph.Dense("hidden", head, shape.hidden_units, kWithRelu);
  const LayerId output = graph.Dense("output", hidden, game.num_actions + ValueCount(game),
                                     {.initial_gain = kOutputGain});
  graph.Output({kPolicyOutput, output, 0, game.num_actions});
  graph.Output({kValueOutput, output, game.num_actions, ValueCount(game)});
  return graph;
}

Graph ResidualNetworkWithCellHeads(const GameInfo& game, const ResidualShape& shape,
                                   std::span<const ActionPlace> places) {
  Graph graph = Tower(game, shape);
  graph.settings[kCellHeadsSetting] = 1;
  const LayerId trunk = graph.size() - 1;
  LayerOptions hidden_options = kWithRelu;
  LayerOptions value_options = {.initial_gain = kOutputGain};
  if (game.has_owners) {
    const LayerId lead = AddOwnership(graph, trunk);
    hidden_options.addend = graph.Dense("lead_to_hidden", lead, shape.hidden_units);
    value_options.addend = graph.Dense(
        "lead_to_value", lead, 1,
        {.initial_gain = 0, .initial_offset = game.won_on_points ? kInitialWeightOfLead : 0});
  }
  const LayerId means = graph.GlobalPool("means", trunk);
  const LayerId hidden = graph.Dense("hidden", means, shape.hidden_units, hidden_options);
  graph.Output(kValueOutput, graph.Dense("value", hidden, ValueCount(game), value_options));
  AddCellPolicy(graph, trunk, hidden, places);
  return graph;
}

bool HasCellHeads(const Graph& graph) { return graph.settings.contains(kCellHeadsSetting); }

}  // namespace agon
