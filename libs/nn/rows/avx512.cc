#include <immintrin.h>

#include "nn/rows/tiles.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace agon::rows {
namespace {

// 32 registers: 24 sums, 6 weights and an input.
struct Registers {
  using Vector = __m512;
  static constexpr int kLanes = 16;
  static constexpr int kWidestRow = 12;
  static constexpr int kVectors = 2;

  static Vector Zero() { return _mm512_setzero_ps(); }
  static Vector Load(const void* from) { return _mm512_loadu_ps(from); }
  static void Store(void* to, Vector vector) { _mm512_storeu_ps(to, vector); }
  static Vector Broadcast(const void* from) {
    float word = 0;
    __builtin_memcpy(&word, from, sizeof word);
    return _mm512_set1_ps(word);
  }
};

struct Floats : Registers {
  static Vector MultiplyAdd(Vector sum, Vector input, Vector weights) {
    return _mm512_fmadd_ps(input, weights, sum);
  }
};

struct Bf16Pairs : Registers {
  static Vector MultiplyAdd(Vector sum, Vector input, Vector weights) {
    return _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(weights),
                            reinterpret_cast<__m512bh>(input));
  }
};

struct Bytes : Registers {
  // With the intrinsic, GCC copies every sum to another register and back.
  static Vector MultiplyAdd(Vector sum, Vector input, Vector weights) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(input), "v"(weights));
    return sum;
  }

  static Vector LoadFloats(const float* from) { return Load(from); }
  static Vector LoadSums(const int32_t* from) {
    return _mm512_cvtepi32_ps(_mm512_loadu_si512(from));
  }
  static Vector LoadBytes(const uint8_t* from) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_epi8(from)));
  }
  static void StoreBytes(uint8_t* to, Vector values) {
    _mm_storeu_epi8(to, _mm512_cvtusepi32_epi8(_mm512_cvtps_epu32(_mm512_max_ps(values, Zero()))));
  }
};

}  // namespace

const ByteKernels kAvx512Bytes = {"avx512_vnni", Convolve<Bytes>, Requantize<Bytes>};
const FloatKernels kAvx512Floats = {1, Convolve<Floats>, AddWeightGradient<Floats>};
const FloatKernels kAvx512Bf16 = {2, Convolve<Bf16Pairs>, AddWeightGradient<Bf16Pairs>};

}  // namespace agon::rows
// NOLINTEND(portability-simd-intrinsics)
