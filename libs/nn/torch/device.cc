#include "nn/torch/device.h"

#include <dlfcn.h>

#include "ATen/Parallel.h"
#include "ATen/detail/CUDAHooksInterface.h"
#include "ATen/ops/ones.h"
#include "base/files.h"
#include "base/status.h"
#include "c10/core/DeviceGuard.h"
#include "math/simd.h"
#include "nn/torch/device_stream.h"
#include "torch/headeronly/version.h"

namespace agon {

absl::Status PrepareDevice(const std::string& device) {
  return CatchExceptions([&] {
    if (c10::Device(device).is_cuda()) LoadCuda();
    return absl::OkStatus();
  });
}

bool DeviceWorks(const std::string& device) {
  try {
    return at::ones({2}, c10::Device(device)).sum().item<float>() == 2;
  } catch (const std::exception&) {
    return false;
  }
}

bool PrefersBf16(const std::string& device) {
  if (!c10::Device(device).is_cuda()) return CpuHasBf16();
  const c10::DeviceGuard current{c10::Device(device)};
  // It is true from compute capability 8 on.
  return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
}

void SetTrainingThreads(int threads) { at::set_num_threads(threads); }

std::string LibTorchVersion() { return TORCH_VERSION; }

std::string LibTorchFile() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&at::get_num_threads), &library);
  return std::filesystem::weakly_canonical(library.dli_fname);
}

}  // namespace agon
