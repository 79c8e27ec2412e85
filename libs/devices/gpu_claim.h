#pragma once

#include <cstdint>
#include <vector>

#include "devices/nvidia_driver.h"

namespace agon {

// Spreads the agents of one machine over its GPUs, though they know nothing of each other.
//
// Each GPU has numbered places for each group of agents, and a claim takes the lowest that is free
// on any. A place is a name in the kernel's abstract socket namespace, so it is given up when its
// process dies. Nothing listens there.
class GpuClaim {
 public:
  // Learners start from the first GPU and workers from the last, so that they share one late.
  enum class Group : uint8_t { kLearners, kWorkers };

  // `gpus` must not be empty.
  GpuClaim(std::vector<GpuInfo> gpus, Group group);
  GpuClaim(const GpuClaim&) = delete;
  GpuClaim& operator=(const GpuClaim&) = delete;
  ~GpuClaim();

  const GpuInfo& gpu() const { return gpu_; }

 private:
  int socket_;
  GpuInfo gpu_;
};

}  // namespace agon
