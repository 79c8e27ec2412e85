#pragma once

#include "client/training.h"
#include "tools/cli/cli.h"

namespace agon {

struct LaunchOptions {
  int workers = 0;  // 0 if not given.
  bool detach = false;
};

absl::Status CheckLaunchOptions(const Globals& globals, const LaunchOptions& options);

// Trains or follows the run, here or detached. Prints the result of one that has finished. For any
// other, says why not and what to do.
absl::Status Launch(const ReadyRun& run, const LaunchOptions& options);

void AddWorkersOption(Command& command, int& workers);

}  // namespace agon
