#pragma once

#include <string>

#include "base/files.h"
#include "plugins/python/host_processes.h"

namespace agon {

// Registers the games of every .so and .agon.py file in `folder`, unless that is "". It runs their
// code, so the folder must come from whoever started this process, and never from a config or a
// request.
absl::Status LoadPlugins(const Path& folder, const python::HostOptions& python = {});

// Whether a new game may be called `name`.
absl::Status CheckGameName(const std::string& name);

}  // namespace agon
