#pragma once

#include <string>
#include <vector>

namespace agon {

// The devices that LibTorch can train on here, best first: each "cuda:N", and then "cpu".
std::vector<std::string> AvailableDevices();

// Sets how many threads LibTorch uses for work started on the calling thread.
void SetTrainingThreads(int threads);

}  // namespace agon
