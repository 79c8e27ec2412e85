#pragma once

#include <string>
#include <vector>

#include "nn/graph.h"
#include "nn/safetensors.h"

// The tensors that a graph's layers need.

namespace agon {

// Of both batch and layer normalisation.
inline constexpr float kNormEpsilon = 1e-5F;
// A batch's share in batch normalisation's running statistics.
inline constexpr float kNormMomentum = 0.1F;
// In PyTorch's order: reset, update, new.
inline constexpr int kGruGates = 3;

struct Parameter {
  enum class Role : uint8_t { kMatrix, kBias, kGain, kRunningMean, kRunningVariance };

  std::string name;
  std::vector<int64_t> shape;
  Role role;

  int64_t size() const;
  // Whether gradients change it.
  bool trained() const { return role != Role::kRunningMean && role != Role::kRunningVariance; }
};

// Each matrix or gain comes just before its bias.
//   convolution  NAME.conv.weight, NAME.norm.{weight, bias, running_mean, running_var}
//   dense        NAME.{weight, bias}
//   GRU          NAME_input.{weight, bias}, NAME_memory.{weight, bias}
//   layer norm   NAME.{weight, bias}
std::vector<Parameter> ParametersOf(const Layer& layer, MatrixOrder order);
std::vector<Parameter> ParametersOf(const Graph& graph);

// The multiplications in one forward pass of one position.
double CountProducts(const Graph& graph);

// Matrices are uniform within 1 / sqrt(fan-in), and gains and variances are 1. initial_gain scales
// a layer's gains if it has any, and otherwise its matrix.
TensorMap UniformWeights(const Graph& graph, uint64_t seed);

}  // namespace agon
