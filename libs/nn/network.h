#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agon/game.h"
#include "nn/safetensors.h"

namespace agon {

inline constexpr float kBatchNormEpsilon = 1e-5F;

// A 3x3 stem, residual blocks of two 3x3 convolutions, a 1x1 convolution, a dense layer, and a
// dense output: one logit an action, and then the values before their tanh.
struct NetworkShape {
  int blocks = 0;
  int channels = 0;
  int head_channels = 0;
  int hidden_units = 0;

  bool operator==(const NetworkShape&) const = default;
};

// One step of the network. Training and inference both walk this list, so the architecture is
// written once. Every layer but the last ends in a ReLU.
struct Layer {
  // Convolutions have the tensors NAME.conv.weight and NAME.norm.{weight, bias, running_mean,
  // running_var}. Dense layers have NAME.weight and NAME.bias, and read their input in the order
  // row, column, channel.
  std::string name;
  int64_t inputs;
  int64_t outputs;
  int64_t kernel;  // 0 for a dense layer.
  // Adds the previous layer's input before the ReLU.
  bool residual = false;

  bool dense() const { return kernel == 0; }
  std::string weight_name() const { return name + (dense() ? ".weight" : ".conv.weight"); }
};

std::vector<Layer> NetworkLayers(const GameInfo& game, const NetworkShape& shape);

// The shape of each of the network's tensors, by name.
std::map<std::string, std::vector<int64_t>> TensorShapes(const std::vector<Layer>& layers);

// Seeded weights. The outputs start close to a uniform policy and a value of 0.
TensorMap InitialWeights(const std::vector<Layer>& layers, uint64_t seed);

}  // namespace agon
