#pragma once

// The kernels' loops, for any instructions. `Isa` gives:
//   Vector, kLanes         a register, and how many words it holds
//   kWidestRow, kVectors   the cells and the vectors of outputs whose sums fit the registers
//   Zero, Load, Store, Broadcast, and MultiplyAdd(sum, input, weights)
//
// The files that include this are compiled for instructions that a CPU may lack. So they must call
// no function of the standard library, whose copy the linker might then choose for everyone.

#include <cstddef>

#include "nn/rows/kernels.h"

// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-loop-convert): see above.
namespace agon::rows {

inline constexpr ptrdiff_t kWordBytes = 4;
inline constexpr int kTallestPatch = 3;

[[gnu::always_inline]] inline const char* WordAt(const void* base, ptrdiff_t word) {
  return static_cast<const char*>(base) + word * kWordBytes;
}
[[gnu::always_inline]] inline char* WordAt(void* base, ptrdiff_t word) {
  return static_cast<char*>(base) + word * kWordBytes;
}

// A block of registers, which stands for `Height` lines of `Vectors` vectors in memory.
template <typename Isa, int Height, int Vectors>
struct Tile {
  [[gnu::always_inline]] void Clear() {
#pragma GCC unroll 32
    for (int i = 0; i < Height * Vectors; ++i) at[i / Vectors][i % Vectors] = Isa::Zero();
  }

  [[gnu::always_inline]] void Load(const void* from, ptrdiff_t line_words,
                                   ptrdiff_t vector_words = Isa::kLanes) {
#pragma GCC unroll 32
    for (int i = 0; i < Height * Vectors; ++i) {
      at[i / Vectors][i % Vectors] =
          Isa::Load(WordAt(from, i / Vectors * line_words + i % Vectors * vector_words));
    }
  }

  [[gnu::always_inline]] void Store(void* to, ptrdiff_t line_words) const {
#pragma GCC unroll 32
    for (int i = 0; i < Height * Vectors; ++i) {
      Isa::Store(WordAt(to, i / Vectors * line_words + i % Vectors * Isa::kLanes),
                 at[i / Vectors][i % Vectors]);
    }
  }

  // Adds one word, times each of `factors`, to a line.
  [[gnu::always_inline]] void Add(int line, Isa::Vector word, const Isa::Vector* factors) {
#pragma GCC unroll 2
    for (int i = 0; i < Vectors; ++i) at[line][i] = Isa::MultiplyAdd(at[line][i], word, factors[i]);
  }

  Isa::Vector at[Height][Vectors];
};

// The first cell of a patch of the board, and the first of its outputs.
struct Patch {
  int row = 0;
  int column = 0;
  int output = 0;
};

// Adds the products of the input `x` cells into one row of a patch to each cell that sees it.
template <typename Isa, int Width, int Vectors, int Kernel>
[[gnu::always_inline]] inline void Scatter(int x, const void* word,
                                           const Tile<Isa, Kernel, Vectors>& weights,
                                           Tile<Isa, Width, Vectors>& sums) {
  const typename Isa::Vector input = Isa::Broadcast(word);
#pragma GCC unroll 3
  for (int tap = 0; tap < Kernel; ++tap) {
    const int cell = x + Kernel / 2 - tap;
    if (cell >= 0 && cell < Width) sums.Add(cell, input, weights.at[tap]);
  }
}

// The same for a whole row of input, and for the cells beside it that the board has.
template <typename Isa, int Width, int Vectors, int Kernel>
[[gnu::always_inline]] inline void ScatterRow(const char* input, ptrdiff_t words, bool has_left,
                                              bool has_right,
                                              const Tile<Isa, Kernel, Vectors>& weights,
                                              Tile<Isa, Width, Vectors>& sums) {
  if (has_left) Scatter(-1, WordAt(input, -words), weights, sums);
#pragma GCC unroll 16
  for (int x = 0; x < Width; ++x) Scatter(x, WordAt(input, x * words), weights, sums);
  if (has_right) Scatter(Width, WordAt(input, Width * words), weights, sums);
}

template <typename Isa, int Height, int Width, int Vectors, int Kernel>
[[gnu::noinline]] void ConvolvePatch(const Convolution& task, const Patch& at) {
  const ptrdiff_t words = task.words;
  const ptrdiff_t columns = task.board.columns;
  const ptrdiff_t block_words = words * Kernel * Kernel * kBlock;
  const char* block = WordAt(task.weights, at.output / kBlock * block_words + at.output % kBlock);
  const bool has_left = Kernel > 1 && at.column > 0;
  const bool has_right = Kernel > 1 && at.column + Width < columns;

  Tile<Isa, Width, Vectors> sums[Height];
#pragma GCC unroll 3
  for (int y = 0; y < Height; ++y) sums[y].Clear();
  for (int kernel_row = 0; kernel_row < Kernel; ++kernel_row) {
    const int top = at.row + kernel_row - Kernel / 2;
    const bool has_top = Kernel == 1 || top >= 0;
    const bool has_bottom = Kernel == 1 || top + Height <= task.board.rows;
    if (Height == 1 && !(has_top && has_bottom)) continue;
    for (ptrdiff_t word = 0; word < words; ++word) {
      Tile<Isa, Kernel, Vectors> weights;
      weights.Load(WordAt(block, (kernel_row * words + word) * Kernel * kBlock), kBlock,
                   block_words);
#pragma GCC unroll 3
      for (int y = 0; y < Height; ++y) {
        if ((y == 0 && !has_top) || (y == Height - 1 && !has_bottom)) continue;
        const char* input = WordAt(task.input, ((top + y) * columns + at.column) * words + word);
        ScatterRow(input, words, has_left, has_right, weights, sums[y]);
      }
    }
  }
#pragma GCC unroll 3
  for (int y = 0; y < Height; ++y) {
    const ptrdiff_t cell = (at.row + y) * columns + at.column;
    sums[y].Store(WordAt(task.sums, cell * task.outputs + at.output), task.outputs);
  }
}

// Covers some columns from `at` down, with the tallest patches that fit the registers. With too few
// sums at a time, each multiplication would wait for the one before it.
template <typename Isa, int Width, int Vectors, int Kernel>
void ConvolveStrip(const Convolution& task, Patch at) {
  constexpr int kFit = Isa::kWidestRow * Isa::kVectors / (Width * Vectors);
  constexpr int kHeight = kFit < kTallestPatch ? kFit : kTallestPatch;
  for (; at.row + kHeight <= task.board.rows; at.row += kHeight) {
    ConvolvePatch<Isa, kHeight, Width, Vectors, Kernel>(task, at);
  }
  for (; at.row < task.board.rows; ++at.row)
    ConvolvePatch<Isa, 1, Width, Vectors, Kernel>(task, at);
}

template <typename Isa, int Vectors, int Kernel, int Width = Isa::kWidestRow>
void ConvolveStripOfWidth(int width, const Convolution& task, Patch at) {
  if constexpr (Width > 1) {
    if (width < Width) {
      ConvolveStripOfWidth<Isa, Vectors, Kernel, Width - 1>(width, task, at);
      return;
    }
  }
  ConvolveStrip<Isa, Width, Vectors, Kernel>(task, at);
}

// A row that is too wide for the registers is cut into even parts.
template <typename Isa, int Vectors, int Kernel>
void ConvolveOutputs(const Convolution& task, int output) {
  const int columns = task.board.columns;
  const int parts = (columns + Isa::kWidestRow - 1) / Isa::kWidestRow;
  const int width = (columns + parts - 1) / parts;
  for (int column = 0; column < columns; column += width) {
    const int left = columns - column;
    ConvolveStripOfWidth<Isa, Vectors, Kernel>(left < width ? left : width, task,
                                               {0, column, output});
  }
}

template <typename Isa, int Kernel>
void ConvolveBoard(const Convolution& task) {
  static_assert(Isa::kVectors == 1 || Isa::kLanes == kBlock, "a tile's vectors are whole blocks");
  constexpr int kOutputs = Isa::kVectors * Isa::kLanes;
  int output = 0;
  for (; output + kOutputs <= task.outputs; output += kOutputs) {
    ConvolveOutputs<Isa, Isa::kVectors, Kernel>(task, output);
  }
  if (output < task.outputs) ConvolveOutputs<Isa, 1, Kernel>(task, output);
}

template <typename Isa>
void Convolve(const Convolution& task) {
  if (task.board.kernel == 1) {
    ConvolveBoard<Isa, 1>(task);
  } else {
    ConvolveBoard<Isa, 3>(task);
  }
}

// A part of the gradient: one row of the kernel, from the first of some channels and outputs.
struct GradientPart {
  int kernel_row = 0;
  int channel = 0;
  int output = 0;
};

// The taps from First to Last are those for which the input's cell is next to an output's.
template <int First, int Last, typename Isa, int Kernel, int Channels, int Vectors>
[[gnu::always_inline]] inline void AddCell(const char* input, const char* output, ptrdiff_t outputs,
                                           Tile<Isa, Channels, Vectors> (&sums)[Kernel]) {
  Tile<Isa, 1, Vectors> factors[Kernel];
#pragma GCC unroll 3
  for (int tap = First; tap <= Last; ++tap)
    factors[tap].Load(WordAt(output, (Kernel / 2 - tap) * outputs), 0);
#pragma GCC unroll 12
  for (int channel = 0; channel < Channels; ++channel) {
    const typename Isa::Vector word = Isa::Broadcast(WordAt(input, channel));
#pragma GCC unroll 3
    for (int tap = First; tap <= Last; ++tap) sums[tap].Add(channel, word, factors[tap].at[0]);
  }
}

template <typename Isa, int Kernel, int Channels, int Vectors>
[[gnu::always_inline]] inline void AddRow(const WeightGradient& task, const char* input,
                                          const char* output,
                                          Tile<Isa, Channels, Vectors> (&sums)[Kernel]) {
  constexpr int kMiddle = Kernel / 2;
  const ptrdiff_t channels = task.channels;
  const ptrdiff_t outputs = task.outputs;
  const ptrdiff_t last = task.board.columns - 1;
  if (last == 0) {
    AddCell<kMiddle, kMiddle>(input, output, outputs, sums);
    return;
  }
  AddCell<0, kMiddle>(input, output, outputs, sums);
  for (ptrdiff_t x = 1; x < last; ++x) {
    AddCell<0, Kernel - 1>(WordAt(input, x * channels), WordAt(output, x * outputs), outputs, sums);
  }
  AddCell<kMiddle, Kernel - 1>(WordAt(input, last * channels), WordAt(output, last * outputs),
                               outputs, sums);
}

template <typename Isa, int Kernel, int Channels, int Vectors>
[[gnu::noinline]] void AddGradientTile(const WeightGradient& task, const GradientPart& at) {
  const ptrdiff_t rows = task.board.rows;
  const ptrdiff_t columns = task.board.columns;
  const ptrdiff_t channels = task.channels;
  const ptrdiff_t outputs = task.outputs;
  const ptrdiff_t down = at.kernel_row - Kernel / 2;
  float* const gradient =
      task.gradient + (channels * at.kernel_row * Kernel + at.channel) * outputs + at.output;

  Tile<Isa, Channels, Vectors> sums[Kernel];
#pragma GCC unroll 3
  for (int tap = 0; tap < Kernel; ++tap)
    sums[tap].Load(gradient + tap * channels * outputs, outputs);
  for (ptrdiff_t board = 0; board < task.boards; ++board) {
    for (ptrdiff_t row = down < 0 ? 1 : 0; row < (down > 0 ? rows - 1 : rows); ++row) {
      const ptrdiff_t cell = (board * rows + row) * columns;
      AddRow(task, WordAt(task.input, (cell + down * columns) * channels + at.channel),
             WordAt(task.output_gradient, cell * outputs + at.output), sums);
    }
  }
#pragma GCC unroll 3
  for (int tap = 0; tap < Kernel; ++tap)
    sums[tap].Store(gradient + tap * channels * outputs, outputs);
}

// Covers the channels from `at` on with the tallest tiles that fit.
template <typename Isa, int Kernel, int Vectors,
          int Channels = Kernel == 1 ? 8 : 4 * Isa::kVectors / Vectors>
void AddGradientTiles(const WeightGradient& task, GradientPart at) {
  for (; at.channel + Channels <= task.channels; at.channel += Channels) {
    AddGradientTile<Isa, Kernel, Channels, Vectors>(task, at);
  }
  if constexpr (Channels > 1) AddGradientTiles<Isa, Kernel, Vectors, Channels / 2>(task, at);
}

template <typename Isa, int Kernel>
void AddGradientOfKernel(const WeightGradient& task) {
  constexpr int kOutputs = Isa::kVectors * Isa::kLanes;
  for (int row = 0; row < Kernel; ++row) {
    int output = 0;
    for (; output + kOutputs <= task.outputs; output += kOutputs) {
      AddGradientTiles<Isa, Kernel, Isa::kVectors>(task, {row, 0, output});
    }
    if (output < task.outputs) AddGradientTiles<Isa, Kernel, 1>(task, {row, 0, output});
  }
}

template <typename Isa>
void AddWeightGradient(const WeightGradient& task) {
  if (task.board.kernel == 1) {
    AddGradientOfKernel<Isa, 1>(task);
  } else {
    AddGradientOfKernel<Isa, 3>(task);
  }
}

// For bytes, `Isa` also gives LoadFloats, LoadSums and LoadBytes, which all give floats, and
// StoreBytes.
template <typename Isa>
void Requantize(const Requantization& given) {
  // Bytes may alias anything, so the compiler would read `given` again after each store.
  const Requantization task = given;
  const ptrdiff_t end = ptrdiff_t{task.cells} * task.outputs;
  for (int output = 0; output < task.outputs; output += Isa::kLanes) {
    const auto scales = Isa::LoadFloats(task.scales + output);
    const auto biases = Isa::LoadFloats(task.biases + output);
    for (ptrdiff_t at = output; at < end; at += task.outputs) {
      auto values = Isa::LoadSums(task.sums + at) * scales + biases;
      if (task.addend != nullptr) values += Isa::LoadBytes(task.addend + at) * task.addend_scale;
      Isa::StoreBytes(task.result + at, values);
    }
  }
}

}  // namespace agon::rows
// NOLINTEND(modernize-avoid-c-arrays, modernize-loop-convert)
