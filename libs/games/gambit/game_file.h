#pragma once

#include <memory>
#include <string>

#include "agon/game.h"
#include "base/status.h"

// Gambit's .efg and .nfg files, as games with hidden information.
namespace agon {

// Such a game's spec is this name and a hash of the file, as in "gambit(sha256=0123456789ab)".
inline constexpr std::string_view kGameFileFamily = "gambit";

// Whether a game's name is the path of such a file.
bool IsGameFile(std::string_view name);

inline bool IsSpecOfGameFile(std::string_view spec) {
  return spec.starts_with(absl::StrCat(kGameFileFamily, "(sha256="));
}

// Refuses a file that is too large.
absl::StatusOr<std::string> ReadGameFile(const std::string& path);

// An error gives the line and the cause.
absl::StatusOr<std::unique_ptr<Game>> ParseGameFile(std::string_view bytes);

}  // namespace agon
