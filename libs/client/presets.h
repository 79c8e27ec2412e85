#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace agon {

// "connect_four", "smoke/connect_four" and so on.
absl::StatusOr<std::vector<std::string>> PresetNames();

// The file `config` or, if there is none and it has no extension, the preset of that name.
absl::StatusOr<Path> FindConfig(const std::string& config);

}  // namespace agon
