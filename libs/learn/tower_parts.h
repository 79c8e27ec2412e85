#pragma once

// What a Tower does to one position. `T` is float or rows::Bf16. Its file needs
// AGON_VECTOR_OPTIONS.

#include <algorithm>
#include <bit>
#include <cstring>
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

template <typename T, int Count>
struct VectorOf {
  using Type [[gnu::vector_size(Count * sizeof(T))]] = T;
};

// Moves a vector of neighbouring channels between a board and a register.
template <int Count>
struct Lanes {
  using Vector = VectorOf<float, Count>::Type;
  using Words = VectorOf<uint32_t, Count>::Type;
  using Halves = VectorOf<rows::Bf16, Count>::Type;

  [[gnu::always_inline]] static Vector Load(const float* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  [[gnu::always_inline]] static Vector Load(const rows::Bf16* from) {
    return reinterpret_cast<Vector>(Extend(from, std::make_index_sequence<Count>()) << 16);
  }

  [[gnu::always_inline]] static void Store(float* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
  }
  [[gnu::always_inline]] static void Store(rows::Bf16* to, Vector vector) {
    const Halves halves =
        __builtin_convertvector((reinterpret_cast<Words>(vector) + 0x8000) >> 16, Halves);
    std::memcpy(to, &halves, sizeof halves);
  }

  [[gnu::always_inline]] static void Add(float* to, Vector vector) { Store(to, Load(to) + vector); }

 private:
  // GCC makes one instruction of this, and five of __builtin_convertvector.
  template <size_t... I>
  [[gnu::always_inline]] static Words Extend(const rows::Bf16* from,
                                             std::index_sequence<I...> /*lanes*/) {
    Halves halves;
    std::memcpy(&halves, from, sizeof halves);
    return Words{halves[I]...};
  }
};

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

  // Calls body(lanes, channel) for the first channel of each vector. It then goes through the cells
  // with that vector's scales and sums in registers.
  template <typename Body>
  void ForEachVector(const Body& body) const {
    Vectorized([&](auto count) {
      // A copy, whose captures no store can be taken to change.
      const Body local = body;
      for (size_t channel = 0; channel < padded; channel += count) local(Lanes<count>(), channel);
    });
  }

  // The padding gets zeros.
  template <typename Value>
  Floats ByChannel(const Value& of_channel) const {
    Floats values(padded);
    for (size_t i = 0; i < channels; ++i) values[i] = static_cast<float>(of_channel(i));
    return values;
  }

  std::vector<double> SumByChannel(std::span<const Floats> parts) const {
    std::vector<double> sums(padded);
    for (const Floats& part : parts) {
      for (size_t i = 0; i < padded; ++i) sums[i] += part[i];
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
