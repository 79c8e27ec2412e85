#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace agon {

struct GpuInfo {
  std::string device;  // "cuda:N".
  std::string name;
  // The same in every process, whatever CUDA_VISIBLE_DEVICES says.
  std::string uuid;
  std::string compute_capability;
  int64_t memory_bytes = 0;
};

struct NvidiaDriver {
  // The newest that it can run, such as "13.0".
  std::string cuda_version;
  // Never empty.
  std::vector<GpuInfo> gpus;
};

// Asks NVIDIA's driver what this process may use, without taking any GPU's memory. NotFound if the
// machine has no driver, or the driver shows no GPU.
absl::StatusOr<NvidiaDriver> QueryNvidiaDriver();

}  // namespace agon
