#pragma once

#include "tests/simulation/cluster.h"

namespace agon::simulation {

// Brings faults on the cluster for `duration`, or until a stop is requested, and then mends them
// all. Each schedule has its own choice of kinds and its own pace, so that no kind always hides
// another.
void InjectFaults(Scheduler& scheduler, Disk& disk, Cluster& cluster, absl::Duration duration,
                  const std::stop_token& stop);

}  // namespace agon::simulation
