#pragma once

#include <span>

#include "agon/world.h"
#include "nn/graph.h"

// The forward steps of small networks. Matrices are row-major, with a row for each observation.

namespace agon {

// Where a matrix of [inputs, outputs], followed by its biases, lies in a network's weights. A layer
// norm's gains are a matrix of one row.
struct Affine {
  int inputs = 0;
  int outputs = 0;
  int64_t offset = 0;

  int64_t biases() const { return offset + int64_t{inputs} * outputs; }
  int64_t end() const { return biases() + outputs; }
};

// outputs = inputs * matrix + biases
void ApplyAffine(const float* weights, const Affine& affine, const float* inputs, int rows,
                 float* outputs);
// The same for one sparse row.
void ApplyAffine(const float* weights, const Affine& affine, std::span<const Feature> inputs,
                 float* outputs);

// values = activation(values + addend). `addend` may be null.
void AddAndActivate(const float* addend, Activation activation, std::span<float> values);

// The two halves of layer normalisation, for one row. The first returns 1 / deviation.
float Standardize(std::span<const float> row, std::span<float> standardized);
void ScaleAndShift(std::span<const float> standardized, const float* gains, const float* biases,
                   float* normalized);

// One step of a GRU for `rows` sequences, as PyTorch's GRUCell:
//   reset, update = sigmoid(from_input + from_hidden)
//   candidate     = tanh(from_input + reset * from_hidden)
//   next_hidden   = (1 - update) * candidate + update * hidden
struct GruStep {
  int rows = 0;
  int units = 0;
  // These three have a row of reset, update and candidate. `gates` may be `from_input`.
  const float* from_input = nullptr;
  const float* from_hidden = nullptr;
  float* gates = nullptr;
  // These two may be the same.
  const float* hidden = nullptr;
  float* next_hidden = nullptr;
};
void StepGru(const GruStep& step);

}  // namespace agon
