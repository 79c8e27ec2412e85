#include <immintrin.h>

#include "nn/rows/tiles.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace agon::rows {
namespace {

// 16 registers: 10 sums, 3 weights, an input, and two to multiply bytes with.
struct Registers {
  using Vector = __m256;
  static constexpr int kLanes = 8;
  static constexpr int kWidestRow = 10;
  static constexpr int kVectors = 1;

  static Vector Zero() { return _mm256_setzero_ps(); }
  static Vector Load(const void* from) { return _mm256_loadu_ps(static_cast<const float*>(from)); }
  static void Store(void* to, Vector vector) { _mm256_storeu_ps(static_cast<float*>(to), vector); }
  static Vector Broadcast(const void* from) {
    return _mm256_broadcast_ss(static_cast<const float*>(from));
  }
};

struct Floats : Registers {
  static Vector MultiplyAdd(Vector sum, Vector input, Vector weights) {
    return _mm256_fmadd_ps(input, weights, sum);
  }
};

struct Bytes : Registers {
  // As one statement, so that GCC does not start more products than it has registers for.
  static Vector MultiplyAdd(Vector sum, Vector input, Vector weights) {
    __m256i products;
    asm("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
        : "+x"(sum), "=&x"(products)
        : "x"(input), "x"(weights), "x"(_mm256_set1_epi16(1)));
    return sum;
  }

  static Vector LoadFloats(const float* from) { return Load(from); }
  static Vector LoadSums(const int32_t* from) {
    return _mm256_cvtepi32_ps(_mm256_castps_si256(Load(from)));
  }
  static Vector LoadBytes(const uint8_t* from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
  }
  static void StoreBytes(uint8_t* to, Vector values) {
    const __m256i rounded = _mm256_cvtps_epi32(_mm256_min_ps(values, _mm256_set1_ps(UINT8_MAX)));
    const __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(rounded), _mm256_extracti128_si256(rounded, 1));
    _mm_storeu_si64(to, _mm_packus_epi16(halves, halves));
  }
};

}  // namespace

const ByteKernels kAvx2Bytes = {"avx2", Convolve<Bytes>, Requantize<Bytes>};
const FloatKernels kAvx2Floats = {1, Convolve<Floats>, AddWeightGradient<Floats>};

}  // namespace agon::rows
// NOLINTEND(portability-simd-intrinsics)
