#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"

namespace agon {

using Path = std::filesystem::path;
using ChunkSink = std::function<absl::Status(std::string_view chunk)>;

// An error that names `path`. A full disk is Unavailable, since the same call can succeed later.
absl::Status FileError(int error_number, const Path& path);

// An open file descriptor.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<File> Open(const Path& path, int flags, int mode = 0666);

  // Takes over `fd`. `path` is for errors.
  File(int fd, Path path) : fd_(fd), path_(std::move(path)) {}
  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}
  ~File();

  int fd() const { return fd_; }

  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;
  // Takes the file's exclusive lock, which lasts until the last copy of this descriptor is closed.
  // False if another has it. The file must be open for writing.
  absl::StatusOr<bool> TryLock() const;
  // Whether `path` leads to this very file, and not to another that has taken its name.
  bool IsAt(const Path& path) const;

 private:
  int fd_;
  Path path_;
};

// Passes the file to `sink` in pieces of at most 1 MiB.
absl::Status ReadChunks(const Path& path, const ChunkSink& sink);

// InvalidArgument as soon as the file proves longer than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes = SIZE_MAX);

// Readers see the old content or the new, never a mixture. Not synced.
absl::Status ReplaceFile(const Path& path, std::string_view content);

absl::Status Rename(const Path& from, const Path& to);

// Makes `to` a hard link to `from`, or a copy where links are not supported. Atomic.
absl::Status LinkOrCopy(const Path& from, const Path& to);

absl::Status CreateDirectories(const Path& path);
absl::Status SyncDirectory(const Path& path);
absl::Status RemoveAll(const Path& path);
bool Exists(const Path& path);

// The entries of `directory`, sorted; none if it does not exist.
absl::StatusOr<std::vector<Path>> ListDirectory(const Path& directory);
// The size of the files under `directory`, counting hard links once.
uint64_t DiskUsage(const Path& directory);

}  // namespace agon
