#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace agon {

// The version is in a file, so that a newer format is recognised before RocksDB touches anything.
inline constexpr const char* kStoreFormatFile = "store/AGON_FORMAT";

// Whether `directory` looks like a run's, sound or not. One that this user may not look into
// counts, so that opening it reports the cause.
bool IsRunDirectory(const Path& directory);

// The ids of the runs in `data_dir`, sorted.
absl::StatusOr<std::vector<std::string>> ListRunIds(const Path& data_dir);

// AlreadyExists, with the reason, unless `directory` is missing or an empty folder.
absl::Status CheckVacant(const Path& directory);

}  // namespace agon
