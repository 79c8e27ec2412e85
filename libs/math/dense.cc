#include "math/dense.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "math/simd.h"

namespace agon {
namespace {

template <int Lanes>
struct VectorOf {
  using Type [[gnu::vector_size(Lanes * sizeof(float))]] = float;
};

template <>
struct VectorOf<1> {
  using Type = float;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector type's attribute.

// A block of the result, whose sums stay in registers.
template <int Lanes, int Rows, int Vectors>
void MultiplyTile(const Product& p, int row, int column) {
  using Vector = VectorOf<Lanes>::Type;
  Vector sums[Rows][Vectors];
  for (int v = 0; v < Vectors; ++v) {
    Vector bias{};
    if (p.bias != nullptr) std::memcpy(&bias, p.bias + column + v * Lanes, sizeof(Vector));
    for (int r = 0; r < Rows; ++r) sums[r][v] = bias;
  }
  const ptrdiff_t next_row = p.left_transposed ? 1 : p.depth;
  const ptrdiff_t next_term = p.left_transposed ? p.rows : 1;
  const float* left = p.left + row * next_row;
  const float* right = p.right + column;
  for (int k = 0; k < p.depth; ++k, left += next_term, right += p.columns) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      Vector factor;
      std::memcpy(&factor, right + v * Lanes, sizeof(Vector));
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) sums[r][v] += left[r * next_row] * factor;
    }
  }
  float* out = p.out + static_cast<ptrdiff_t>(row) * p.columns + column;
  const ptrdiff_t columns = p.columns;
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      const Vector sum = sums[r][v];
      std::memcpy(out + r * columns + v * Lanes, &sum, sizeof(Vector));
    }
  }
}

// All rows of a strip of columns, whose part of `right` then stays in the cache.
template <int Lanes, int Vectors>
void MultiplyStrips(const Product& p, int& column) {
  // Below AVX-512 there are only 16 registers.
  constexpr int kRows = Lanes < 16 && Vectors == 4 ? 3 : 4;
  for (; column + Lanes * Vectors <= p.columns; column += Lanes * Vectors) {
    int row = 0;
    for (; row + kRows <= p.rows; row += kRows) MultiplyTile<Lanes, kRows, Vectors>(p, row, column);
    for (; row + 2 <= p.rows; row += 2) MultiplyTile<Lanes, 2, Vectors>(p, row, column);
    if (row < p.rows) MultiplyTile<Lanes, 1, Vectors>(p, row, column);
  }
}

// A product of one row reads each weight once. Wide tiles read them in order, which the prefetcher
// follows, and have enough independent sums to hide the latency of an addition.
template <int Lanes>
void MultiplyWideTiles(const Product& p, int& column) {
  constexpr int kVectors = 12;
  for (; column + Lanes * kVectors <= p.columns; column += Lanes * kVectors) {
    MultiplyTile<Lanes, 1, kVectors>(p, 0, column);
  }
}

// Interleaving the top half's rows with the bottom half's, log2(Lanes) times, transposes a square.
template <size_t Lanes, size_t... I>
void TransposeSquare(const float* from, ptrdiff_t from_stride, float* to, ptrdiff_t to_stride,
                     std::index_sequence<I...> /*lanes*/) {
  using Vector = VectorOf<Lanes>::Type;
  Vector rows[Lanes];
  (std::memcpy(&rows[I], from + I * from_stride, sizeof(Vector)), ...);
  constexpr int kRounds = std::countr_zero(Lanes);
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
    const Vector before[Lanes] = {rows[I]...};
#pragma GCC unroll 8
    for (size_t i = 0; i < Lanes / 2; ++i) {
      const Vector& top = before[i];
      const Vector& bottom = before[i + Lanes / 2];
      rows[2 * i] = __builtin_shufflevector(top, bottom, (I / 2 + I % 2 * Lanes)...);
      rows[2 * i + 1] = __builtin_shufflevector(top, bottom, ((Lanes + I) / 2 + I % 2 * Lanes)...);
    }
  }
  (std::memcpy(to + I * to_stride, &rows[I], sizeof(Vector)), ...);
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

void Multiply(const Product& product) {
  Vectorized([&](auto lanes) {
    const Product p = product;  // A copy that no store can alias.
    int column = 0;
    if (p.rows == 1) MultiplyWideTiles<lanes>(p, column);
    MultiplyStrips<lanes, 4>(p, column);
    MultiplyStrips<lanes, 2>(p, column);
    MultiplyStrips<lanes, 1>(p, column);
    MultiplyStrips<4, 1>(p, column);
    MultiplyStrips<1, 1>(p, column);
  });
}

void Transpose(const float* matrix, int rows, int columns, float* out) {
  Vectorized([=](auto lanes) {
    constexpr int kLanes = lanes;
    const ptrdiff_t whole_rows = rows - rows % kLanes;
    const ptrdiff_t whole_columns = columns - columns % kLanes;
    for (ptrdiff_t r = 0; r < whole_rows; r += kLanes) {
      for (ptrdiff_t c = 0; c < whole_columns; c += kLanes) {
        TransposeSquare<kLanes>(matrix + r * columns + c, columns, out + c * rows + r, rows,
                                std::make_index_sequence<kLanes>());
      }
    }
    for (ptrdiff_t r = 0; r < rows; ++r) {
      for (ptrdiff_t c = r < whole_rows ? whole_columns : 0; c < columns; ++c) {
        out[c * rows + r] = matrix[r * columns + c];
      }
    }
  });
}

// Gram-Schmidt on Gaussian vectors.
void FillOrthogonal(std::span<float> matrix, int64_t rows, int64_t columns, int64_t stride,
                    double gain, Rng& rng) {
  const bool by_columns = columns <= rows;
  const int64_t length = std::max(rows, columns);
  std::vector<std::vector<double>> basis;
  for (int64_t k = 0; k < std::min(rows, columns); ++k) {
    std::vector<double> vector(length);
    for (double& value : vector) value = rng.Normal();
    const auto dot = [&](const std::vector<double>& other) {
      return std::inner_product(vector.begin(), vector.end(), other.begin(), 0.0);
    };
    for (const std::vector<double>& earlier : basis) {
      const double overlap = dot(earlier);
      for (int64_t i = 0; i < length; ++i) vector[i] -= overlap * earlier[i];
    }
    const double norm = std::sqrt(dot(vector));
    for (int64_t i = 0; i < length; ++i) {
      vector[i] /= norm;
      matrix[by_columns ? i * stride + k : k * stride + i] = static_cast<float>(gain * vector[i]);
    }
    basis.push_back(std::move(vector));
  }
}

}  // namespace agon
