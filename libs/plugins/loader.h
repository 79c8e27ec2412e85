#pragma once

#include <string>

#include "base/files.h"

namespace agon {

// Registers the games of every .so file in `folder`, unless that is "". It runs their code, so the
// folder must come from whoever started this process, and never from a config or a request.
// Call it before any thread loads a game.
absl::Status LoadPlugins(const Path& folder);

// Whether a new game may be called `name`.
absl::Status CheckGameName(const std::string& name);

}  // namespace agon
