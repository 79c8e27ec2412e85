#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "agon/world.h"

namespace agon {

inline constexpr int kMaxHiddenUnits = 1024;

// A tanh layer, then another or a GRU, then a linear head.
struct SmallShape {
  int inputs = 0;
  int hidden = 0;
  int outputs = 0;
  bool recurrent = false;

  // A matrix of [inputs, outputs] at `offset` in the network's weights, followed by its biases.
  struct Layer {
    std::string_view name;
    int64_t offset = 0;
    int64_t inputs = 0;
    int64_t outputs = 0;

    int64_t biases() const { return offset + inputs * outputs; }
    int64_t end() const { return biases() + outputs; }
  };

  // input, hidden and output; or input, gru_input, gru_memory and output. The GRU's gates are in
  // PyTorch's order: reset, update, new.
  std::vector<Layer> layers() const;
  int memory_size() const { return recurrent ? hidden : 0; }

  bool operator==(const SmallShape&) const = default;
};

// A network small enough that a call into LibTorch would cost more than the whole forward pass.
struct SmallNetwork {
  SmallShape shape;
  std::vector<float> weights;

  // Orthogonal matrices and zero biases. Tanh layers have a gain of sqrt(2).
  static SmallNetwork Untrained(const SmallShape& shape, double output_gain, uint64_t seed);

  // Updates `memory`, which is zero at an episode's start.
  void Forward(std::span<const Feature> inputs, std::span<float> memory,
               std::span<float> outputs) const;
};

}  // namespace agon
