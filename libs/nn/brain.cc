#include "nn/brain.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "games/predator_prey/senses.h"
#include "math/dense.h"

namespace agon {
namespace {

using Layer = BrainShape::Layer;

constexpr float kNormEpsilon = 1e-5;
constexpr double kPreyLogitGain = 0.01;

static_assert(kMostBrainInputs == predator_prey::kPreyInputs &&
              kMostBrainActions == predator_prey::kPredatorActions);

BrainShape MakeShape(Side side, bool recurrent) {
  BrainShape shape{side, recurrent};
  shape.inputs = side == kPrey ? predator_prey::kPreyInputs : predator_prey::kPredatorInputs;
  shape.actions = side == kPrey ? predator_prey::kPreyActions : predator_prey::kPredatorActions;
  shape.layers.reserve(9);
  const auto add = [&](Layer layer) {
    layer.offset = shape.layers.empty() ? 0 : shape.size();
    shape.layers.push_back(layer);
    return layer;
  };
  // The layers of odd sizes come last, so that the others start on cache lines.
  if (recurrent) {
    shape.gru_input = add({"gru_input", shape.inputs, kGateUnits});
    shape.gru_memory = add({"gru_memory", kBrainUnits, kGateUnits});
  }
  const int critic_units = recurrent ? 2 * kBrainUnits : kBrainUnits;
  shape.actor[0] = add({"actor_input", shape.features(), kBrainUnits});
  shape.actor[1] = add({"actor_hidden", kBrainUnits, kBrainUnits});
  shape.critic[0] = add({"critic_input", shape.features(), critic_units, true});
  shape.critic[1] = add({"critic_hidden", critic_units, critic_units, true});
  shape.actor[2] = add({"actor_output", kBrainUnits, shape.actions});
  shape.critic[2] = add({"critic_output", critic_units, 1, true});
  if (recurrent) shape.norm = add({"norm", 1, shape.inputs});
  return shape;
}

}  // namespace

const BrainShape& BrainShape::Of(Side side, bool recurrent) {
  static const std::array kShapes = {MakeShape(kPrey, false), MakeShape(kPrey, true),
                                     MakeShape(kPredator, false), MakeShape(kPredator, true)};
  return kShapes[2 * side + static_cast<int>(recurrent)];
}

Brain Brain::Untrained(const BrainShape& shape, uint64_t seed) {
  Brain brain = Zeros(shape);
  Rng rng(seed);
  for (const Layer& layer : shape.layers) {
    const auto matrix =
        std::span(brain.weights).subspan(layer.offset, layer.inputs * layer.outputs);
    if (layer.name == "norm") {
      std::ranges::fill(matrix, 1.0F);
    } else if (layer.name == "gru_input") {
      const double bound = std::sqrt(6.0 / (layer.inputs + layer.outputs));  // Xavier's.
      for (float& weight : matrix) weight = static_cast<float>(bound * (2 * rng.Uniform() - 1));
    } else if (layer.name == "gru_memory") {
      for (int gate = 0; gate < kGateUnits; gate += kBrainUnits) {
        FillOrthogonal(matrix.subspan(gate), kBrainUnits, kBrainUnits, kGateUnits, 1, rng);
      }
    } else {
      const bool prey_logits = layer.name == "actor_output" && shape.side == kPrey;
      FillOrthogonal(matrix, layer.inputs, layer.outputs, layer.outputs,
                     prey_logits ? kPreyLogitGain : std::numbers::sqrt2, rng);
    }
  }
  return brain;
}

void Brain::Forward(std::span<const float> observation, BrainMemory& memory,
                    std::span<float> logits) const {
  alignas(64) std::array<float, kGateUnits> first;
  alignas(64) std::array<float, kGateUnits> second;
  const float* features = observation.data();
  if (shape->recurrent) {
    Normalize(features, first.data(), second.data());
    Apply(shape->gru_input, second.data(), 1, first.data());
    Apply(shape->gru_memory, memory.data(), 1, second.data());
    StepGru(first.data(), second.data(), memory.data(), 1, memory.data());
    features = memory.data();
  }
  Apply(shape->actor[0], features, 1, first.data(), /*rectified=*/true);
  Apply(shape->actor[1], first.data(), 1, second.data(), /*rectified=*/true);
  Apply(shape->actor[2], second.data(), 1, logits.data());
}

void Brain::Apply(const Layer& layer, const float* inputs, int rows, float* outputs,
                  bool rectified) const {
  Multiply({.left = inputs,
            .right = &weights[layer.offset],
            .bias = &weights[layer.biases()],
            .out = outputs,
            .rows = rows,
            .depth = layer.inputs,
            .columns = layer.outputs,
            .rectified = rectified});
}

void Brain::Normalize(const float* observation, float* standardized, float* normalized) const {
  const int size = shape->inputs;
  const float mean =
      std::accumulate(observation, observation + size, 0.0F) / static_cast<float>(size);
  float squares = 0;
  for (int i = 0; i < size; ++i) squares += (observation[i] - mean) * (observation[i] - mean);
  const float scale = 1 / std::sqrt(squares / static_cast<float>(size) + kNormEpsilon);
  for (int i = 0; i < size; ++i) {
    standardized[i] = (observation[i] - mean) * scale;
    normalized[i] =
        standardized[i] * weights[shape->norm.offset + i] + weights[shape->norm.biases() + i];
  }
}

void StepGru(float* seen, const float* recalled, const float* memory, int rows, float* next) {
  Vectorized([=](auto /*lanes*/) {
    for (ptrdiff_t row = 0; row < rows; ++row) {
      float* gates = seen + row * kGateUnits;
      const float* from_memory = recalled + row * kGateUnits;
      AGON_INDEPENDENT_ITERATIONS
      for (int i = 0; i < 2 * kBrainUnits; ++i) gates[i] = Sigmoid(gates[i] + from_memory[i]);
      AGON_INDEPENDENT_ITERATIONS
      for (int i = 0; i < kBrainUnits; ++i) {
        float& fresh = gates[2 * kBrainUnits + i];
        fresh = Tanh(fresh + gates[i] * from_memory[2 * kBrainUnits + i]);
        const ptrdiff_t unit = row * kBrainUnits + i;
        next[unit] = fresh + gates[kBrainUnits + i] * (memory[unit] - fresh);
      }
    }
  });
}

}  // namespace agon
