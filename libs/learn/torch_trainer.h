#pragma once

#include <memory>
#include <string>

#include "learn/small_trainer.h"

namespace agon {

// On LibTorch, whose failures are thrown. `network` and `adam` must outlive it.
std::unique_ptr<SmallTrainer> MakeTorchTrainer(SmallNetwork& network, AdamState& adam,
                                               const std::string& device);

// The quicker of the two kinds: the kernels on a CPU, unless the network is wide enough to keep
// LibTorch's threads busy.
std::unique_ptr<SmallTrainer> MakeSmallTrainer(SmallNetwork& network, AdamState& adam,
                                               const std::string& device);

}  // namespace agon
