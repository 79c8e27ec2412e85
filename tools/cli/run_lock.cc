#include "tools/cli/run_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "absl/time/clock.h"
#include "base/stop.h"

namespace agon {
namespace {

// The file holds the coordinator's address.
Path LockFile(const Path& directory) { return directory / "launcher.lock"; }

struct flock WholeFile() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

absl::StatusOr<RunLock> RunLock::Acquire(const Path& directory) {
  AGON_ASSIGN_OR_RETURN(File file, File::Open(LockFile(directory), O_RDWR | O_CREAT));
  const absl::Time deadline = SteadyNow() + absl::Seconds(3);
  for (auto range = WholeFile(); fcntl(file.fd(), F_OFD_SETLK, &range) != 0;) {
    if (errno != EAGAIN && errno != EACCES) return FileError(errno, LockFile(directory));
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
  auto range = WholeFile();
  if (!file.ok() || fcntl(file->fd(), F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK) {
    return std::nullopt;
  }
  return ReadFile(LockFile(directory), 256).value_or("");
}

absl::Status RunLock::PublishAddress(const std::string& address) const {
  return file_.Write(address);
}

}  // namespace agon
