#include "client/presets.h"

#include <algorithm>

#include "base/installation.h"
#include "base/status.h"
#include "base/text.h"

namespace agon {

absl::StatusOr<std::vector<std::string>> PresetNames() {
  std::vector<std::string> names;
  for (const std::string folder : {"", "smoke/"}) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Path> files,
                          ListDirectory(SharedFolder() / "configs" / folder));
    for (const Path& file : files) {
      if (file.extension() == ".yaml") names.push_back(folder + file.stem().string());
    }
  }
  return names;
}

absl::StatusOr<Path> FindConfig(const std::string& config) {
  std::error_code error;
  const bool folder = std::filesystem::is_directory(config, error);
  if (Path(config).has_extension() || (Exists(config) && !folder)) return config;
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> names, PresetNames());
  if (std::ranges::count(names, config) > 0) return SharedFolder() / "configs" / (config + ".yaml");
  if (folder) return config;
  return absl::InvalidArgumentError(absl::StrCat("there is no file or preset ", Quote(config),
                                                 DidYouMean(config, names, "presets")));
}

}  // namespace agon
