#pragma once

// Each seed's champions against other seeds', which its training never met.

#include "methods/coevolution/stages.h"
#include "methods/coevolution/verdict.h"

namespace agon::coevolution {

// A side's opponents are the other side's final champions of every other seed, in the main arm and
// in each control in which that side evolves. All of a seed's arms, and its first policy, meet the
// same ones in the same episodes. `states` are those of the run's first trials, at least two.
Tasks CrossSeedTasks(const v1::RunRecord& run, std::span<const State> states);

// The main arm's, and then each control's. `results` answer CrossSeedTasks.
absl::StatusOr<std::vector<ArmGains>> ReadGains(const v1::RunRecord& run,
                                                std::span<const State> states, Results results);

}  // namespace agon::coevolution
