#pragma once

#include "methods/coevolution/artifacts.h"

namespace agon::coevolution {

// Makes each side's first policy, and unpacks the held-out prey. The payload is a
// CoevolutionStartResult.
absl::StatusOr<TaskOutput> MakeStartingPoints(const v1::CoevolutionStartTask& task,
                                              const Fetch& fetch, const std::stop_token& stop = {});

}  // namespace agon::coevolution
