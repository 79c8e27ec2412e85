#pragma once

// Dense layers so small that a call into a BLAS, which packs its operands first, would cost more
// than the arithmetic. Matrices are row-major, and none overlaps another.

#include <algorithm>
#include <span>

#include "base/random.h"

namespace agon {

// Lambert's continued fraction, which unlike std::tanh is vectorised. Within 1e-6.
inline float Tanh(float x) {
  x = std::min(8.0F, std::max(-8.0F, x));
  float numerator = 1;
  float denominator = 29;
#pragma GCC unroll 16
  for (int odd = 27; odd > 0; odd -= 2) {
    const float next = static_cast<float>(odd) * denominator + x * x * numerator;
    numerator = denominator;
    denominator = next;
  }
  return x * numerator / denominator;
}

inline float Sigmoid(float x) { return 0.5F + 0.5F * Tanh(0.5F * x); }

// out[rows, columns] = left[rows, depth] * right[depth, columns], plus `bias` in every row.
struct Product {
  const float* left = nullptr;
  const float* right = nullptr;
  const float* bias = nullptr;  // May be null.
  float* out = nullptr;
  int rows = 0;
  int depth = 0;
  int columns = 0;
  // `left` is stored as [depth, rows].
  bool left_transposed = false;
};

void Multiply(const Product& product);

// out[columns, rows]
void Transpose(const float* matrix, int rows, int columns, float* out);

// Fills a block of a matrix whose rows are `stride` apart, so that its shorter side's vectors are
// orthogonal and `gain` long.
void FillOrthogonal(std::span<float> matrix, int64_t rows, int64_t columns, int64_t stride,
                    double gain, Rng& rng);

}  // namespace agon
