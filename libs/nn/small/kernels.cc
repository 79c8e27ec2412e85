#include "nn/small/kernels.h"

#include <array>
#include <cmath>
#include <numeric>

#include "math/dense.h"
#include "math/simd.h"
#include "nn/parameters.h"

namespace agon {
namespace {

// Moves `column` past as many whole blocks of `Width` outputs as are left. A block's sums stay in
// registers.
template <int Width>
void ApplySparseBlocks(const float* weights, const Affine& affine, std::span<const Feature> inputs,
                       float* outputs, int& column) {
  for (; column + Width <= affine.outputs; column += Width) {
    std::array<float, Width> sums;
    std::copy_n(weights + affine.biases() + column, Width, sums.begin());
    for (const auto [index, value] : inputs) {
      const float* row = weights + affine.offset + int64_t{index} * affine.outputs + column;
      for (int i = 0; i < Width; ++i) sums[i] += value * row[i];
    }
    std::ranges::copy(sums, outputs + column);
  }
}

}  // namespace

void ApplyAffine(const float* weights, const Affine& affine, const float* inputs, int rows,
                 float* outputs) {
  Multiply({.left = inputs,
            .right = weights + affine.offset,
            .bias = weights + affine.biases(),
            .out = outputs,
            .rows = rows,
            .depth = affine.inputs,
            .columns = affine.outputs});
}

void ApplyAffine(const float* weights, const Affine& affine, std::span<const Feature> inputs,
                 float* outputs) {
  Vectorized([&](auto /*lanes*/) {
    int column = 0;
    ApplySparseBlocks<32>(weights, affine, inputs, outputs, column);
    ApplySparseBlocks<4>(weights, affine, inputs, outputs, column);
    ApplySparseBlocks<1>(weights, affine, inputs, outputs, column);
  });
}

void AddAndActivate(const float* addend, Activation activation, std::span<float> values) {
  if (addend == nullptr && activation == Activation::kNone) return;
  Vectorized([=](auto /*lanes*/) {
    if (addend != nullptr) {
      const size_t size = values.size();
      AGON_INDEPENDENT_ITERATIONS
      for (size_t i = 0; i < size; ++i) values[i] += addend[i];
    }
    if (activation == Activation::kRelu) {
      for (float& value : values) value = value > 0 ? value : 0;
    } else if (activation == Activation::kTanh) {
      for (float& value : values) value = Tanh(value);
    }
  });
}

float Standardize(std::span<const float> row, std::span<float> standardized) {
  const auto size = static_cast<float>(row.size());
  const float mean = std::accumulate(row.begin(), row.end(), 0.0F) / size;
  float squares = 0;
  for (const float value : row) squares += (value - mean) * (value - mean);
  const float inverse_deviation = 1 / std::sqrt(squares / size + kNormEpsilon);
  for (size_t i = 0; i < row.size(); ++i) standardized[i] = (row[i] - mean) * inverse_deviation;
  return inverse_deviation;
}

void ScaleAndShift(std::span<const float> standardized, const float* gains, const float* biases,
                   float* normalized) {
  for (size_t i = 0; i < standardized.size(); ++i) {
    normalized[i] = standardized[i] * gains[i] + biases[i];
  }
}

void StepGru(const GruStep& step) {
  Vectorized([step](auto /*lanes*/) {
    const ptrdiff_t units = step.units;
    for (ptrdiff_t row = 0; row < step.rows; ++row) {
      const float* from_input = step.from_input + row * kGruGates * units;
      const float* from_hidden = step.from_hidden + row * kGruGates * units;
      float* gates = step.gates + row * kGruGates * units;
      const float* hidden = step.hidden + row * units;
      float* next_hidden = step.next_hidden + row * units;
      AGON_INDEPENDENT_ITERATIONS
      for (ptrdiff_t i = 0; i < 2 * units; ++i) gates[i] = Sigmoid(from_input[i] + from_hidden[i]);
      AGON_INDEPENDENT_ITERATIONS
      for (ptrdiff_t i = 0; i < units; ++i) {
        const float reset = gates[i];
        const float update = gates[units + i];
        const float candidate =
            Tanh(from_input[2 * units + i] + reset * from_hidden[2 * units + i]);
        gates[2 * units + i] = candidate;
        next_hidden[i] = candidate + update * (hidden[i] - candidate);
      }
    }
  });
}

}  // namespace agon
