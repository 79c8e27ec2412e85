#pragma once

#include <memory>

#include "base/files.h"

namespace agon {

// In the data folder. It holds uploads that wait for their run, and runs being created or deleted.
inline constexpr const char* kScratchFolder = ".agon-scratch";

// A name in a scratch folder, for a run that is being created or deleted. Whatever has the name is
// removed with this object or, if its process is killed, by the next sweep.
class Draft {
 public:
  static absl::StatusOr<std::unique_ptr<Draft>> Begin(const Path& scratch);

  Draft(Path path, File lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  ~Draft();

  const Path& path() const { return path_; }

 private:
  const Path path_;
  const File lock_;
};

// Removes the drafts of dead processes, and old uploads that no run has claimed.
absl::Status SweepScratch(const Path& scratch);

}  // namespace agon
