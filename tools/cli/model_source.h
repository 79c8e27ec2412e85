#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/cli/cli.h"

namespace agon {

inline constexpr const char* kModelHelp =
    "A checkpoint file, or RUN[:seed-N][:prey|predator][:latest|previous|best|GENERATION]";

// The bytes of the checkpoint that `model` names.
absl::StatusOr<std::string> ReadModel(const Globals& globals, const std::string& model);

}  // namespace agon
