#include "nn/residual_network.h"

#include "absl/strings/str_cat.h"
#include "search/values.h"

namespace agon {

Graph ResidualNetwork(const GameInfo& game, const ResidualShape& shape) {
  Graph graph({game.rows, game.columns, game.planes}, MatrixOrder::kOutputsFirst);
  graph.settings = {{"blocks", shape.blocks},
                    {"channels", shape.channels},
                    {"head_channels", shape.head_channels},
                    {"hidden_units", shape.hidden_units}};
  const LayerOptions relu = {.activation = Activation::kRelu};

  LayerId trunk = graph.Convolution("stem", kInputLayer, shape.channels, 3, relu);
  for (int block = 0; block < shape.blocks; ++block) {
    const std::string name = absl::StrCat("blocks.", block);
    const LayerId first = graph.Convolution(name + ".first", trunk, shape.channels, 3, relu);
    trunk = graph.Convolution(name + ".second", first, shape.channels, 3,
                              {.addend = trunk, .activation = Activation::kRelu});
  }
  const LayerId head = graph.Convolution("head", trunk, shape.head_channels, 1, relu);
  const LayerId hidden = graph.Dense("hidden", head, shape.hidden_units, relu);
  const LayerId output =
      graph.Dense("output", hidden, game.num_actions + ValueCount(game), {.initial_gain = 0.1});
  graph.Output({kPolicyOutput, output, 0, game.num_actions});
  graph.Output({kValueOutput, output, game.num_actions, ValueCount(game)});
  return graph;
}

}  // namespace agon
