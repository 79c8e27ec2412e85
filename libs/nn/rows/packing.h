#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "math/simd.h"
#include "nn/rows/kernels.h"

namespace agon::rows {

template <typename T>
using Aligned = std::vector<T, CacheLineAllocator<T>>;

using Bf16 = uint16_t;

inline Bf16 ToBf16(float value) { return (std::bit_cast<uint32_t>(value) + 0x8000) >> 16; }

constexpr int PadTo(int count, int step) { return (count + step - 1) / step * step; }

struct WeightShape {
  int outputs = 0;
  int inputs = 0;
  int kernel = 0;
};

// Lays out weight(output, input, kernel row, kernel column) in the order in which the kernels read
// it: [block][kernel row][word][kernel column][output in the block][input in the word].
template <typename T, typename Weight>
Aligned<T> PackWeights(const WeightShape& shape, const Weight& weight) {
  constexpr int kPerWord = sizeof(uint32_t) / sizeof(T);
  const size_t side = shape.kernel;
  const size_t words = PadTo(shape.inputs, kPerWord) / kPerWord;
  Aligned<T> packed(PadTo(shape.outputs, kBlock) * side * side * words * kPerWord);
  for (int output = 0; output < shape.outputs; ++output) {
    for (int tap = 0; tap < shape.kernel * shape.kernel; ++tap) {
      const int row = tap / shape.kernel;
      const int column = tap % shape.kernel;
      for (int input = 0; input < shape.inputs; ++input) {
        const size_t line = ((output / kBlock * side + row) * words + input / kPerWord) * side;
        packed[((line + column) * kBlock + output % kBlock) * kPerWord + input % kPerWord] =
            weight(output, input, row, column);
      }
    }
  }
  return packed;
}

}  // namespace agon::rows
