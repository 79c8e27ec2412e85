#pragma once

#include "absl/log/absl_check.h"
#include "base/files.h"
#include "base/random.h"

namespace agon {

// A new folder that is removed with this object.
class TempDir {
 public:
  TempDir() : path_(std::filesystem::temp_directory_path() / ("agon-test-" + UniqueId())) {
    ABSL_CHECK_OK(CreateDirectories(path_));
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() { RemoveAll(path_).IgnoreError(); }

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

// Throws if the folder cannot be read.
inline std::vector<Path> Entries(const Path& folder) { return ListDirectory(folder).value(); }

}  // namespace agon
