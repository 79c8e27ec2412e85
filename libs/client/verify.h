#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/store.h"

namespace agon {

struct Verification {
  std::vector<std::string> problems;
  int64_t games = 0;
  int64_t pruned_games = 0;
  int64_t stages = 0;
  int64_t checkpoints = 0;
};

// Checks a run, live or not, and changes nothing. Fails only if the run cannot be read at all.
absl::StatusOr<Verification> VerifyRun(Store& store, const std::string& run_id);

}  // namespace agon
