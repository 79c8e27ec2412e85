#include "math/simd.h"

#include <pmmintrin.h>

#include <algorithm>

namespace agon {
namespace {

thread_local int most_lanes = 16;

int WidestLanes() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 4;
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? 16 : 8;
}

}  // namespace

int VectorLanes() {
  static const int kWidest = WidestLanes();
  return std::min(kWidest, most_lanes);
}

bool CpuHasBf16() { return __builtin_cpu_supports("avx512bf16"); }

void LimitVectorLanes(int most) { most_lanes = most; }

FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) {
  _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }

}  // namespace agon
