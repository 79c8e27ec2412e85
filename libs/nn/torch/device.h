#pragma once

#include <string>

#include "absl/status/status.h"

namespace agon {

// A device is "cpu" or "cuda:N".

// Loads what the device needs. For a GPU, call it before any other use of LibTorch.
absl::Status PrepareDevice(const std::string& device);

// Whether a small sum succeeds there. After some faults, a GPU fails all that this process asks.
bool DeviceWorks(const std::string& device);

// Whether mixed precision in bf16 is fast there.
bool PrefersBf16(const std::string& device);

// Sets how many threads LibTorch uses for work started on the calling thread.
void SetTrainingThreads(int threads);

// The version that this program was built for, and the file of the library that it has loaded.
std::string LibTorchVersion();
std::string LibTorchFile();

}  // namespace agon
