#include "methods/coevolution/brain.h"

#include <algorithm>
#include <numbers>

#include "games/predator_prey/senses.h"

namespace agon::coevolution {
namespace {

constexpr int kBrainUnits = 64;
constexpr double kReluGain = std::numbers::sqrt2;
// A policy that is sampled should start nearly uniform.
constexpr double kSampledLogitGain = 0.01;

// A tracking brain's first layer.
constexpr LayerId kGapsLayer = kInputLayer + 1;
constexpr int kGapUnits = 16;

LayerId AddCore(const BrainShape& shape, Graph& graph) {
  if (shape.kind == kMlp) return kInputLayer;
  LayerId input = kInputLayer;
  if (shape.kind == kTracking) {
    input = graph.Dense("gaps", input, kGapUnits, {.activation = Activation::kTanh});
  } else if (shape.role.in_arena()) {
    input = graph.LayerNorm("norm", input);
  } else {
    // Only a dense layer can read a world's sparse observations.
    input = graph.Dense("input", input, kBrainUnits,
                        {.activation = Activation::kRelu, .initial_gain = kReluGain});
  }
  return graph.Gru("gru", input, kBrainUnits);
}

// The order of the layers is that of the weights, on which stored searches depend.
Graph BrainGraph(const BrainShape& shape) {
  Graph graph({.channels = shape.role.inputs}, MatrixOrder::kInputsFirst);
  const LayerId core = AddCore(shape, graph);
  const auto tower = [&](const std::string& name, int units, bool detached) {
    const LayerId first = graph.Dense(
        name + "_input", core, units,
        {.activation = Activation::kRelu, .detached = detached, .initial_gain = kReluGain});
    return graph.Dense(name + "_hidden", first, units,
                       {.activation = Activation::kRelu, .initial_gain = kReluGain});
  };
  const LayerId actor = tower("actor", kBrainUnits, /*detached=*/false);
  const LayerId critic =
      tower("critic", shape.kind == kRecurrent ? 2 * kBrainUnits : kBrainUnits, /*detached=*/true);
  graph.Output(kPolicyOutput,
               graph.Dense("actor_output", actor, shape.role.actions,
                           {.initial_gain = shape.greedy() ? kReluGain : kSampledLogitGain}));
  graph.Output(kValueOutput, graph.Dense("critic_output", critic, 1, {.initial_gain = kReluGain}));
  return graph;
}

// A predator observes places as shares of the grid, in which a prey on the next cell hardly differs
// from one on its own. So the first layer starts as the gaps to the prey, sharply and broadly, and
// as the other values on a scale of about 1.
void StartAsGaps(Brain& brain) {
  using enum predator_prey::PredatorInput;
  // One over the length of a cell, and of five, on the default grid.
  constexpr float kSharp = 20;
  constexpr float kBroad = 4;
  constexpr int kBias = predator_prey::kPredatorInputs;
  using Unit = std::vector<std::pair<int, float>>;
  std::vector<Unit> units;
  for (const int axis : {0, 1}) {
    for (const int prey : {kNearestX, kSecondX}) {
      for (const float scale : {kSharp, kBroad}) {
        units.push_back({{prey + axis, scale}, {kOwnX + axis, -scale}});
      }
    }
    for (const int place : {kOwnX, kNearestX}) units.push_back({{place + axis, 2}, {kBias, -1}});
  }
  units.insert(units.end(), {Unit{{kHasSecond, 1}}, Unit{{kDamageRadius, kSharp}},
                             Unit{{kTimePassed, 2}}, Unit{{kHasNearest, 1}}});

  const Affine& affine = brain.layout->AffinesOf(kGapsLayer)[0];
  std::fill(brain.weights.begin() + affine.offset, brain.weights.begin() + affine.end(), 0.0F);
  for (int unit = 0; unit < kGapUnits; ++unit) {
    for (const auto& [input, weight] : units.at(unit)) {
      brain.weights[affine.offset + int64_t{input} * kGapUnits + unit] = weight;
    }
  }
}

}  // namespace

Role Role::InArena(Side side) {
  const bool prey = side == kPrey;
  return {.game = std::string(kPredatorPreyGame),
          .rules_version = predator_prey::kRulesVersion,
          .side = side,
          .inputs = prey ? predator_prey::kPreyInputs : predator_prey::kPredatorInputs,
          .actions = prey ? predator_prey::kPreyActions : predator_prey::kPredatorActions};
}

bool Role::Allows(std::string_view kind) const {
  return kind == kMlp || kind == kRecurrent || (kind == kTracking && *this == InArena(kPredator));
}

BrainShape BrainShape::Of(Role role, std::string_view kind) {
  BrainShape shape{std::move(role), std::string(kind)};
  shape.layout = SmallLayout::Of(BrainGraph(shape));
  return shape;
}

Brain Brain::Untrained(const BrainShape& shape, uint64_t seed) {
  Brain brain{SmallNetwork::Untrained(shape.layout, seed), shape};
  if (shape.kind == kTracking) StartAsGaps(brain);
  return brain;
}

}  // namespace agon::coevolution
