#pragma once

#include <optional>
#include <string>

#include "base/files.h"

namespace agon {

// Exclusive use of a run directory. The kernel releases it when the last process that has it dies.
class RunLock {
 public:
  // Waits a few seconds for a holder that is on its way out. A process whose standard input is the
  // lock's fd() has been handed it.
  static absl::StatusOr<RunLock> Acquire(const Path& directory);

  // The address of the holder's coordinator, "" if it has none yet, or nothing if no one holds it.
  static std::optional<std::string> Holder(const Path& directory);

  absl::Status PublishAddress(const std::string& address) const;

  // Children that inherit this hold the lock too.
  int fd() const { return file_.fd(); }

 private:
  explicit RunLock(File file) : file_(std::move(file)) {}

  File file_;
};

}  // namespace agon
