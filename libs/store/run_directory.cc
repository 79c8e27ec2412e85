#include "store/run_directory.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/text.h"
#include "store/store.h"

namespace agon {

bool IsRunDirectory(const Path& directory) {
  std::error_code error;
  return std::filesystem::exists(directory / kStoreFormatFile, error) ||
         error == std::errc::permission_denied ||
         (Exists(directory / "store/CURRENT") && Exists(directory / "artifacts"));
}

absl::StatusOr<std::vector<std::string>> ListRunIds(const Path& data_dir) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> entries, ListDirectory(data_dir));
  std::vector<std::string> ids;
  for (const Path& path : entries) {
    if (CheckRunId(path.filename().native()).ok() && IsRunDirectory(path))
      ids.push_back(path.filename());
  }
  return ids;
}

absl::Status CheckVacant(const Path& directory) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::symlink_status(directory, error);
  if (!std::filesystem::exists(status)) return absl::OkStatus();
  if (IsRunDirectory(directory)) {
    return absl::AlreadyExistsError(
        absl::StrCat("run ", directory.filename().string(),
                     " exists already; resume it, remove it or choose another id"));
  }
  std::string what = "a file or a link";
  if (std::filesystem::is_directory(status)) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Path> entries, ListDirectory(directory));
    if (entries.empty()) return absl::OkStatus();
    what = "a folder that holds " + Quote(entries[0].filename().native());
  }
  return absl::AlreadyExistsError(absl::StrCat(directory.string(), " is not a run, but ", what,
                                               "; move it away, or choose another id"));
}

}  // namespace agon
