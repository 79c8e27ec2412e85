#include "nn/rows/kernels.h"

#include "math/simd.h"

namespace agon::rows {
namespace {

// That file is also compiled for AVX-512's instructions on bytes.
bool RunsAvx512() { return VectorLanes() == 16 && __builtin_cpu_supports("avx512bw"); }

}  // namespace

const ByteKernels* FindByteKernels() {
  if (RunsAvx512() && __builtin_cpu_supports("avx512vnni")) return &kAvx512Bytes;
  return VectorLanes() >= 8 ? &kAvx2Bytes : nullptr;
}

const FloatKernels* FindFloatKernels(bool wants_bf16) {
  if (RunsAvx512()) return wants_bf16 && CpuHasBf16() ? &kAvx512Bf16 : &kAvx512Floats;
  return VectorLanes() >= 8 ? &kAvx2Floats : nullptr;
}

}  // namespace agon::rows
