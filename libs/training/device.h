#pragma once

#include <string>
#include <vector>

namespace agon {

// The devices that LibTorch can train on here, best first: each "cuda:N", and then "cpu".
std::vector<std::string> AvailableDevices();

// Whether a small sum succeeds there. After some faults, a GPU fails all that this process asks.
bool DeviceWorks(const std::string& device);

// Whether mixed precision in bf16 is fast there.
bool PrefersBf16(const std::string& device);

// Sets how many threads LibTorch uses for work started on the calling thread.
void SetTrainingThreads(int threads);

}  // namespace agon
