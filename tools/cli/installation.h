#pragma once

// The files that come with the programs. A build folder is laid out like an installation.

#include <string>
#include <vector>

#include "base/files.h"

namespace agon {

// The folder that holds bin/, lib/ and share/.
Path InstallPrefix();

// Presets, examples and build scripts.
inline Path SharedFolder() { return InstallPrefix() / "share/agon"; }

// "connect_four", "smoke/connect_four" and so on.
std::vector<std::string> PresetNames();

// The file `config` or, if there is none and it has no extension, the preset of that name.
absl::StatusOr<Path> FindConfig(const std::string& config);

}  // namespace agon
