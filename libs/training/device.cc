#include "training/device.h"

#include "ATen/Parallel.h"
#include "ATen/detail/CUDAHooksInterface.h"
#include "ATen/ops/ones.h"
#include "c10/core/DeviceGuard.h"
#include "torch/cuda.h"

namespace agon {

std::vector<std::string> AvailableDevices() {
  std::vector<std::string> devices;
  const int gpus = static_cast<uint8_t>(torch::cuda::device_count());
  devices.reserve(gpus + 1);
  for (int index = 0; index < gpus; ++index) devices.push_back("cuda:" + std::to_string(index));
  devices.emplace_back("cpu");
  return devices;
}

bool DeviceWorks(const std::string& device) {
  try {
    return at::ones({2}, c10::Device(device)).sum().item<float>() == 2;
  } catch (const std::exception&) {
    return false;
  }
}

bool PrefersBf16(const std::string& device) {
  if (!c10::Device(device).is_cuda()) return __builtin_cpu_supports("avx512bf16");
  const c10::DeviceGuard current{c10::Device(device)};
  // It is true from compute capability 8 on.
  return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
}

void SetTrainingThreads(int threads) { at::set_num_threads(threads); }

}  // namespace agon
