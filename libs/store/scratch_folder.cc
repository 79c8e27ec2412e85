#include "store/scratch_folder.h"

#include <fcntl.h>

#include <chrono>

#include "base/random.h"
#include "base/status.h"

namespace agon {
namespace {

constexpr const char* kLockExtension = ".lock";
constexpr std::chrono::hours kUploadLifetime{1};

Path LockOf(const Path& draft) { return draft.native() + kLockExtension; }

bool IsHeld(const Path& lock) {
  const absl::StatusOr<File> file = File::Open(lock, O_RDWR);
  return file.ok() ? !file->TryLock().value_or(false) : !absl::IsNotFound(file.status());
}

bool IsOld(const Path& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  return !error && written + kUploadLifetime < std::chrono::file_clock::now();
}

}  // namespace

// The lock comes before the folder, so no sweep finds a live draft without one.
absl::StatusOr<std::unique_ptr<Draft>> Draft::Begin(const Path& scratch) {
  AGON_RETURN_IF_ERROR(CreateDirectories(scratch));
  const Path path = scratch / UniqueId();
  AGON_ASSIGN_OR_RETURN(File lock, File::Open(LockOf(path), O_RDWR | O_CREAT | O_EXCL));
  AGON_RETURN_IF_ERROR(lock.TryLock().status());
  return std::make_unique<Draft>(path, std::move(lock));
}

Draft::~Draft() {
  RemoveAll(path_).IgnoreError();
  RemoveAll(LockOf(path_)).IgnoreError();
}

absl::Status SweepScratch(const Path& scratch) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> entries, ListDirectory(scratch));
  absl::Status status;
  for (const Path& path : entries) {
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
      if (IsHeld(LockOf(path))) continue;
      status.Update(RemoveAll(path));
      status.Update(RemoveAll(LockOf(path)));
    } else if (IsOld(path) && (path.extension() != kLockExtension || !IsHeld(path))) {
      status.Update(RemoveAll(path));
    }
  }
  return status;
}

}  // namespace agon
