#pragma once

#include <span>
#include <string_view>

#include "base/files.h"

namespace agon {

// Refuses a file whose extension promises another format than the one that will be written.
// `extensions` are that format's, the usual one first.
absl::Status CheckExtension(const Path& file, std::span<const std::string_view> extensions);

}  // namespace agon
