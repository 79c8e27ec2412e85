#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "devices/nvidia_driver.h"

namespace agon {

// With this flag and a device, an agent's program computes there, and prints one line of JSON: what
// it has found out about the device and LibTorch, and an `error` if the computation failed.
inline constexpr const char* kTryDeviceFlag = "--try-device";

// Runs `program` with that flag, and returns its line. A crash or a hang becomes an error too.
absl::StatusOr<Json> TryDeviceInChild(const std::string& program, const std::string& device);

struct SurveyedGpu {
  GpuInfo info;
  // Whether a real computation succeeded on it, or why not.
  absl::Status outcome;
  bool bf16 = false;
};

struct GpuSurvey {
  // Why there was no GPU to try, if so. NotFound means that the machine has none.
  absl::Status driver;
  std::string cuda_version;
  std::vector<SurveyedGpu> gpus;

  std::vector<GpuInfo> Working() const;

  // A sentence for each GPU that does not work, or for the driver.
  std::vector<std::string> Problems() const;
};

// Tries each GPU that the device name `wanted` allows, each in a process of `program`. So a faulty
// one cannot crash this process, and this process takes no memory on any.
GpuSurvey SurveyGpus(const absl::StatusOr<NvidiaDriver>& driver, std::string_view wanted,
                     const std::string& program);

// The GPUs that an agent with the device name `wanted` may use. `cuda` and `cuda:N` fail with the
// cause if none works. `auto` then gives none, and logs the cause unless the machine has no GPU.
absl::StatusOr<std::vector<GpuInfo>> UsableGpus(std::string_view wanted,
                                                const std::string& program);

}  // namespace agon
