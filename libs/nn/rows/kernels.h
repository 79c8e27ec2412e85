#pragma once

// Convolutions for boards so small that a library's call would cost as much as its arithmetic. A
// row or more of sums stays in registers, and products with the zeros around the board are skipped.
//
// Operands come in 32-bit words, each of which holds four bytes, two bfloat16s or one float. One
// instruction multiplies two such words, and adds the result to a 32-bit sum.

#include <cstdint>

namespace agon::rows {

// Output channels are padded to a multiple of this.
inline constexpr int kBlock = 16;

struct Board {
  int rows = 0;
  int columns = 0;
  // The side of the kernel: 1 or 3.
  int kernel = 0;
};

struct Convolution {
  Board board;
  const void* input = nullptr;  // [cell][word]
  int words = 0;
  const void* weights = nullptr;  // As PackWeights gives them.
  int outputs = 0;
  void* sums = nullptr;  // [cell][output]: int32 for bytes, and otherwise floats.
};

// gradient[tap][channel][output] += input[cell + tap][channel] * output_gradient[cell][output],
// over all cells of some boards. The values within a word belong to different positions.
struct WeightGradient {
  Board board;
  int boards = 0;
  const void* input = nullptr;
  int channels = 0;
  const void* output_gradient = nullptr;
  int outputs = 0;
  float* gradient = nullptr;
};

// result = sum * scale + bias + addend * addend_scale, rounded and clamped to an unsigned byte.
struct Requantization {
  int cells = 0;
  int outputs = 0;
  const int32_t* sums = nullptr;
  const float* scales = nullptr;  // By output, like `biases`.
  const float* biases = nullptr;
  const uint8_t* addend = nullptr;  // May be null.
  float addend_scale = 0;
  uint8_t* result = nullptr;
};

// Unsigned inputs, and signed weights of 7 bits.
struct ByteKernels {
  const char* instructions;
  void (*convolve)(const Convolution&);
  void (*requantize)(const Requantization&);
};

struct FloatKernels {
  int values_per_word;
  void (*convolve)(const Convolution&);
  void (*add_weight_gradient)(const WeightGradient&);
};

// The fastest that this CPU runs. Null without AVX2.
const ByteKernels* FindByteKernels();
// These use bfloat16 only if that is wanted, and the CPU has it.
const FloatKernels* FindFloatKernels(bool wants_bf16);

extern const ByteKernels kAvx2Bytes;
extern const FloatKernels kAvx2Floats;
extern const ByteKernels kAvx512Bytes;
extern const FloatKernels kAvx512Floats;
extern const FloatKernels kAvx512Bf16;

}  // namespace agon::rows
