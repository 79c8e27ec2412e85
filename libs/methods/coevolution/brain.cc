#include "methods/coevolution/brain.h"

#include <numbers>

#include "games/predator_prey/senses.h"

namespace agon::coevolution {
namespace {

constexpr int kBrainUnits = 64;
constexpr double kReluGain = std::numbers::sqrt2;
// Prey sample their policy, which should start nearly uniform.
constexpr double kPreyLogitGain = 0.01;

// The order of the layers is that of the weights, on which stored searches depend.
Graph BrainGraph(Side side, bool recurrent) {
  const bool prey = side == kPrey;
  const int inputs = prey ? predator_prey::kPreyInputs : predator_prey::kPredatorInputs;
  const int actions = prey ? predator_prey::kPreyActions : predator_prey::kPredatorActions;
  Graph graph({.channels = inputs}, MatrixOrder::kInputsFirst);
  const LayerId core =
      recurrent ? graph.Gru("gru", graph.LayerNorm("norm", kInputLayer), kBrainUnits) : kInputLayer;
  const auto tower = [&](const std::string& name, int units, bool detached) {
    const LayerId first = graph.Dense(
        name + "_input", core, units,
        {.activation = Activation::kRelu, .detached = detached, .initial_gain = kReluGain});
    return graph.Dense(name + "_hidden", first, units,
                       {.activation = Activation::kRelu, .initial_gain = kReluGain});
  };
  const LayerId actor = tower("actor", kBrainUnits, /*detached=*/false);
  const LayerId critic =
      tower("critic", recurrent ? 2 * kBrainUnits : kBrainUnits, /*detached=*/true);
  graph.Output(kPolicyOutput, graph.Dense("actor_output", actor, actions,
                                          {.initial_gain = prey ? kPreyLogitGain : kReluGain}));
  graph.Output(kValueOutput, graph.Dense("critic_output", critic, 1, {.initial_gain = kReluGain}));
  return graph;
}

BrainShape MakeShape(Side side, bool recurrent) {
  return {side, recurrent, SmallLayout::Of(BrainGraph(side, recurrent))};
}

}  // namespace

const BrainShape& BrainShape::Of(Side side, bool recurrent) {
  static const std::array kShapes = {MakeShape(kPrey, false), MakeShape(kPrey, true),
                                     MakeShape(kPredator, false), MakeShape(kPredator, true)};
  return kShapes[2 * side + static_cast<int>(recurrent)];
}

}  // namespace agon::coevolution
