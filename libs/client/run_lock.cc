#include "client/run_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "absl/time/clock.h"
#include "base/stop.h"

namespace agon {
namespace {

// The file holds the coordinator's address.
Path LockFile(const Path& directory) { return directory / "launcher.lock"; }

absl::StatusOr<File> OpenLockFile(const Path& path) {
  File input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), path);
  if (input.IsAt(path)) return input;
  return File::Open(path, O_RDWR | O_CREAT);
}

}  // namespace

absl::StatusOr<RunLock> RunLock::Acquire(const Path& directory) {
  AGON_ASSIGN_OR_RETURN(File file, OpenLockFile(LockFile(directory)));
  const absl::Time deadline = SteadyNow() + absl::Seconds(3);
  while (true) {
    AGON_ASSIGN_OR_RETURN(const bool locked, file.TryLock());
    if (locked) break;
    if (SteadyNow() > deadline) {
      return absl::FailedPreconditionError(directory.string() +
                                           " is in use by another agon process");
    }
    absl::SleepFor(absl::Milliseconds(20));
  }
  if (ftruncate(file.fd(), 0) != 0) return FileError(errno, LockFile(directory));
  return RunLock(std::move(file));
}

std::optional<std::string> RunLock::Holder(const Path& directory) {
  const absl::StatusOr<File> file = File::Open(LockFile(directory), O_RDONLY);
  struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (!file.ok() || fcntl(file->fd(), F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK) {
    return std::nullopt;
  }
  return ReadFile(LockFile(directory), 256).value_or("");
}

absl::Status RunLock::PublishAddress(const std::string& address) const {
  return file_.Write(address);
}

}  // namespace agon
