#pragma once

// A run for each combination of some keys' values.

#include <string>
#include <vector>

#include "client/training.h"

namespace agon {

struct Variation {
  std::string key;
  // Each is YAML, as for an override.
  std::vector<std::string> values;
};

// Reads "KEY=A,B,C". A comma inside brackets or quotes belongs to its value.
absl::StatusOr<Variation> ParseVariation(std::string_view text);

struct Sweep {
  // Each run's id starts with it, and goes on with the run's values. So the same sweep finds its
  // runs again, even with more values.
  std::string name;
  std::vector<Variation> variations;
  // For all its runs.
  std::vector<std::string> overrides;
  int max_runs = 64;
};

// Checks every combination, and then submits those that do not exist yet. It refuses a run that
// exists with another config. The last key in the alphabet varies fastest.
absl::StatusOr<std::vector<RunPlace>> SubmitSweep(const ClientOptions& options,
                                                  const ConfigBuilder& file, const Sweep& sweep,
                                                  RunWatcher& watcher);

// Resumes each run in turn, and waits for its end. One that fails does not hold up the others, and
// is named in the error. Cancelled if the watcher is interrupted.
absl::Status TrainEach(const std::vector<RunPlace>& runs, const DaemonOptions& daemons,
                       RunWatcher& watcher);

}  // namespace agon
