#pragma once

#include <map>
#include <string>

#include "store/store.h"

namespace agon::simulation {

// What a finished run holds, less its times: the hash of each file that people read, and of each
// trial's games.
using Outcome = std::map<std::string, std::string>;

// `folder` is the run's. It fails unless the store finds the run sound.
absl::StatusOr<Outcome> ReadOutcome(Store& store, const std::string& run_id, const Path& folder);

// Names the first part that differs.
absl::Status CheckSame(const Outcome& outcome, const Outcome& expected);

}  // namespace agon::simulation
