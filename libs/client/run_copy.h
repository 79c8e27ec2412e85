#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/connection.h"

// Copies of whole runs. One that fails, or that a stop signal interrupts, leaves nothing behind.

namespace agon {

// Into a new run directory.
absl::Status PullRun(const OpenedRun& run, const std::string& directory);

// The same for all that is sound of a damaged run. Gives what the copy lacks.
absl::StatusOr<std::vector<std::string>> SalvageRun(const OpenedRun& run,
                                                    const std::string& directory);

// From a local run to wherever `options` keep theirs. Gives the copy's id, which by default is the
// one that the run was pulled from.
absl::StatusOr<std::string> PushRun(const ClientOptions& options, const std::string& directory,
                                    const std::optional<std::string>& run_id);

}  // namespace agon
