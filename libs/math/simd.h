#pragma once

// Runs loops with the widest vectors that the CPU has, from a build that assumes none. Rounding
// depends on the width, and so on the type of CPU.

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

// Goes before a loop in which no iteration reads what another writes.
#ifdef __clang__
#define AGON_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define AGON_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace agon {

// Floats in a vector: 16 with AVX-512, 8 with AVX2, and otherwise 4.
int VectorLanes();

// Whether the CPU has bfloat16 arithmetic.
bool CpuHasBf16();

// For tests of the narrower code. Affects this thread only.
void LimitVectorLanes(int most);

namespace simd_internal {

template <typename Body>
[[gnu::target("avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void WithAvx512(const Body& body) {
  body(std::integral_constant<int, 16>());
}

template <typename Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void WithAvx2(const Body& body) {
  body(std::integral_constant<int, 8>());
}

}  // namespace simd_internal

// Compiles `body`, and all that it calls inline, for each width, and calls the one for this CPU
// with the lanes as a constant. The file needs AGON_VECTOR_OPTIONS.
template <typename Body>
void Vectorized(const Body& body) {
  const int lanes = VectorLanes();
  if (lanes == 16) {
    simd_internal::WithAvx512(body);
  } else if (lanes == 8) {
    simd_internal::WithAvx2(body);
  } else {
    body(std::integral_constant<int, 4>());
  }
}

// NOLINTBEGIN(readability-identifier-naming): the standard library's names.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  static T* allocate(size_t n) { return static_cast<T*>(operator new(n * sizeof(T), kAlignment)); }
  static void deallocate(T* memory, size_t /*n*/) { operator delete(memory, kAlignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming)

// A wide load that straddles two cache lines costs twice as much.
using Floats = std::vector<float, CacheLineAllocator<float>>;

// While it lives, this thread takes denormal numbers for 0. Adam's moments for weights that are
// rarely used decay to such numbers, on which many CPUs are a hundred times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  unsigned saved_;
};

}  // namespace agon
