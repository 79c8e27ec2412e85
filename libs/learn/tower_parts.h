#pragma once

// What a Tower does to one position. `T` is float or rows::Bf16. Its file needs
// AGON_VECTOR_OPTIONS.

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>
#include <utility>

#include "nn/rows/packing.h"

namespace agon::tower {

using rows::Aligned;

template <typename T>
inline constexpr int kPerWord = sizeof(uint32_t) / sizeof(T);

inline float Widen(float value) { return value; }
inline float Widen(rows::Bf16 value) { return std::bit_cast<float>(uint32_t{value} << 16); }

template <typename T>
T Narrow(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    return rows::ToBf16(value);
  }
}

// With a plain condition, GCC would skip the loads that make `value`, and then could not vectorise.
inline float ZeroUnless(bool keep, float value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & -static_cast<uint32_t>(keep));
}

template <typename Body>
void ForEachIndex(size_t count, const Body& body) {
  Vectorized([&](auto /*lanes*/) {
    // A copy, whose captures no store in the loop can be taken to change.
    const Body local = body;
    const size_t end = count;
    AGON_INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < end; ++i) local(i);
  });
}

// A board whose cells have `channels` values outside the tower, and `padded` inside.
struct Layout {
  size_t cells = 0;
  size_t channels = 0;
  size_t padded = 0;

  size_t size() const { return cells * padded; }
  size_t outer_size() const { return cells * channels; }

  // Calls visit(outer index, inner index).
  template <typename Visit>
  void ForEachValue(const Visit& visit) const {
    if (channels == padded) {
      ForEachIndex(size(), [visit](size_t i) { visit(i, i); });
      return;
    }
    for (size_t i = 0; i < channels; ++i) {
      for (size_t cell = 0; cell < cells; ++cell) visit(cell * channels + i, cell * padded + i);
    }
  }

  // A number that goes by channel is repeated for every cell, so that loops need not know about
  // channels. The padding gets zeros.
  template <typename Value>
  Floats InEveryCell(const Value& of_channel) const {
    Floats board(size());
    for (size_t i = 0; i < channels; ++i) board[i] = static_cast<float>(of_channel(i));
    for (size_t i = padded; i < board.size(); i += padded)
      std::copy_n(board.data(), padded, &board[i]);
    return board;
  }

  std::vector<double> SumByChannel(std::span<const Floats> boards) const {
    std::vector<double> sums(padded);
    for (const Floats& board : boards) {
      for (size_t first = 0; first < board.size(); first += padded) {
        for (size_t i = 0; i < padded; ++i) sums[i] += board[first + i];
      }
    }
    return sums;
  }
};

// A board for each position of a batch.
template <typename T>
class Boards {
 public:
  void Resize(size_t positions, size_t size) {
    size_ = size;
    values_.resize(positions * size);
  }

  T* operator[](size_t position) { return &values_[position * size_]; }

  // The same, and starts to fetch the next one, which then arrives during a convolution.
  T* Visit(size_t position) {
    constexpr size_t kPerLine = 64 / sizeof(T);
    const size_t end = std::min((position + 2) * size_, values_.size());
    for (size_t i = (position + 1) * size_; i < end; i += kPerLine) {
      __builtin_prefetch(&values_[i], /*rw=*/0, /*locality=*/2);
    }
    return (*this)[position];
  }

 private:
  size_t size_ = 0;
  Aligned<T> values_;
};

// Adds up a convolution's weight gradient over positions.
template <typename T>
class WeightGradientSum {
 public:
  WeightGradientSum(const rows::FloatKernels& kernels, const rows::Board& board,
                    const Layout& input, const Layout& output)
      : kernels_(kernels),
        board_(board),
        input_(input),
        output_(output),
        input_words_(kBoards * input.size()),
        output_words_(kBoards * output.size()),
        sum_(input.padded * output.padded * board.kernel * board.kernel) {}

  void Add(const T* input, const T* output_gradient) {
    Put(input, input_.size(), input_words_);
    Put(output_gradient, output_.size(), output_words_);
    if (++waiting_ == kBoards * kPerWord<T>) Flush();
  }

  // By tap, padded input and padded output.
  Floats Finish() && {
    Flush();
    return std::move(sum_);
  }

 private:
  // The kernel reads and writes the whole sum once for this many boards of words.
  static constexpr int kBoards = 2;

  void Put(const T* values, size_t size, Aligned<uint32_t>& boards) const {
    uint32_t* words = &boards[waiting_ / kPerWord<T> * size];
    if constexpr (kPerWord<T> == 1) {
      ForEachIndex(size, [=](size_t i) { words[i] = std::bit_cast<uint32_t>(values[i]); });
    } else if (waiting_ % 2 == 0) {
      ForEachIndex(size, [=](size_t i) { words[i] = values[i]; });
    } else {
      ForEachIndex(size, [=](size_t i) { words[i] |= uint32_t{values[i]} << 16; });
    }
  }

  void Flush() {
    const int boards = (std::exchange(waiting_, 0) + kPerWord<T> - 1) / kPerWord<T>;
    if (boards == 0) return;
    kernels_.add_weight_gradient({board_, boards, input_words_.data(),
                                  static_cast<int>(input_.padded), output_words_.data(),
                                  static_cast<int>(output_.padded), sum_.data()});
  }

  const rows::FloatKernels& kernels_;
  rows::Board board_;
  Layout input_;
  Layout output_;
  Aligned<uint32_t> input_words_;
  Aligned<uint32_t> output_words_;
  Floats sum_;
  int waiting_ = 0;
};

}  // namespace agon::tower
