#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "base/status.h"

namespace agon {

// A folder that is reached through an open descriptor, and not by its name. RocksDB works by path,
// so this is what keeps it in its own folder when that is moved and another takes the name.
class PinnedFolder {
 public:
  static absl::StatusOr<PinnedFolder> Pin(const Path& name);

  // Leads into the folder, wherever it now is. It means nothing to a user or another process.
  const Path& path() const { return path_; }
  // Where it was when it was pinned.
  const Path& name() const { return name_; }
  bool HasMoved() const { return !descriptor_.IsAt(name_); }

  // From now on, path() leads nowhere.
  void CutOff() const;

  // With name() for each mention of path().
  std::string Reveal(std::string_view text) const;
  absl::Status Reveal(const absl::Status& status) const {
    return {status.code(), Reveal(status.message())};
  }
  template <typename T>
  absl::StatusOr<T> Reveal(absl::StatusOr<T> result) const {
    if (result.ok()) return result;
    return Reveal(result.status());
  }

 private:
  PinnedFolder(File descriptor, Path name);

  File descriptor_;
  Path name_;
  Path path_;
};

}  // namespace agon
