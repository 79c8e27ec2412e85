#pragma once

// The networks of predators and prey: an actor and a critic of two ReLU layers each, on the
// observation itself or on a core of LayerNorm and a GRU.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "math/simd.h"

namespace agon {

enum Side : uint8_t { kPrey, kPredator };
inline constexpr std::array<Side, 2> kSides = {kPrey, kPredator};

inline Side Other(Side side) { return side == kPrey ? kPredator : kPrey; }
inline std::string_view NameOf(Side side) { return side == kPrey ? "prey" : "predator"; }

inline constexpr int kBrainUnits = 64;
inline constexpr int kMostBrainInputs = 17;
inline constexpr int kMostBrainActions = 5;
// In PyTorch's order: reset, update, new.
inline constexpr int kGateUnits = 3 * kBrainUnits;

// Where each layer is in a brain's weights.
struct BrainShape {
  // A matrix of [inputs, outputs], followed by its biases. LayerNorm's gains are one row.
  struct Layer {
    std::string_view name;
    int inputs = 0;
    int outputs = 0;
    bool of_critic = false;
    int offset = 0;

    int biases() const { return offset + inputs * outputs; }
    int end() const { return biases() + outputs; }
  };
  using Head = std::array<Layer, 3>;

  static const BrainShape& Of(Side side, bool recurrent);

  Side side = kPrey;
  bool recurrent = false;
  int inputs = 0;
  int actions = 0;
  Layer norm;
  Layer gru_input;
  Layer gru_memory;
  Head actor;
  Head critic;
  // Those of the above that it has, by offset.
  std::vector<Layer> layers;

  int size() const { return layers.back().end(); }
  // What the actor and the critic read.
  int features() const { return recurrent ? kBrainUnits : inputs; }
  std::string_view kind() const { return recurrent ? "recurrent" : "mlp"; }
};

// The GRU's state, which is zero at an episode's start.
struct alignas(64) BrainMemory : std::array<float, kBrainUnits> {};

struct Brain {
  const BrainShape* shape = nullptr;
  Floats weights;

  static Brain Zeros(const BrainShape& shape) { return {&shape, Floats(shape.size())}; }
  static Brain Untrained(const BrainShape& shape, uint64_t seed);

  // Gives the actor's logits, and updates `memory`.
  void Forward(std::span<const float> observation, BrainMemory& memory,
               std::span<float> logits) const;

  // The pieces of that, for `rows` inputs at once.

  void Apply(const BrainShape::Layer& layer, const float* inputs, int rows, float* outputs,
             bool rectified = false) const;

  // LayerNorm, for one observation. `standardized` is the result before its gains and biases.
  void Normalize(const float* observation, float* standardized, float* normalized) const;
};

// A step of the GRU for `rows` sequences, from the outputs of its two layers. Replaces `seen` with
// the gates. `next` may be `memory`.
void StepGru(float* seen, const float* recalled, const float* memory, int rows, float* next);

}  // namespace agon
