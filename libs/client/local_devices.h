#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "agon/v1/config.pb.h"

namespace agon {

// The agents that a local run starts.
struct LocalAgents {
  std::string device;  // Their --device.
  int learners = 1;
  int workers = 1;
};

// Tries the GPUs that the config's device allows, once in a process. If that names a GPU and none
// works, it fails with the cause. `workers` is 0 for the default: one, or one for each GPU.
absl::StatusOr<LocalAgents> PlanLocalAgents(const v1::Config& config, int workers = 0);

}  // namespace agon
