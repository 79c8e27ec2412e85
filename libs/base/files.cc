#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <set>

#include "base/runtime.h"

namespace agon {
namespace {

namespace fs = std::filesystem;

absl::Status FromErrorCode(const std::error_code& error, const Path& path) {
  return error ? FileError(error.value(), path) : absl::OkStatus();
}

// A fixed name, so that what a crash leaves behind is reused instead of piling up.
Path Sibling(const Path& path) {
  return path.parent_path() / absl::StrCat(".", path.filename().string(), ".part");
}

}  // namespace

absl::Status FileError(int error_number, const Path& path) {
  absl::Status status = absl::ErrnoToStatus(error_number, path.string());
  if (error_number == ENOSPC || error_number == EDQUOT) {
    return absl::UnavailableError(status.message());
  }
  return status;
}

absl::StatusOr<File> File::Open(const Path& path, int flags, int mode) {
  const int fd = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (fd < 0) return FileError(errno, path);
  return File(fd, path);
}

File::~File() {
  if (fd_ >= 0) close(fd_);
}

absl::Status File::Write(std::string_view bytes) const {
  if (const int error = Runtime::Current().BeforeWrite()) return FileError(error, path_);
  while (!bytes.empty()) {
    const ssize_t written = write(fd_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return FileError(errno, path_);
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  const int error = Runtime::Current().SyncFile(fd_, /*whole=*/true);
  return error == 0 ? absl::OkStatus() : FileError(error, path_);
}

absl::StatusOr<bool> File::TryLock() const {
  struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(fd_, F_OFD_SETLK, &whole_file) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  return FileError(errno, path_);
}

bool File::IsAt(const Path& path) const {
  struct stat opened{};
  struct stat named{};
  return fstat(fd_, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

absl::Status ReadChunks(const Path& path, const ChunkSink& sink) {
  constexpr size_t kChunkBytes = 1 << 20;
  AGON_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  const auto buffer = std::make_unique_for_overwrite<std::array<char, kChunkBytes>>();
  while (true) {
    const ssize_t count = read(file.fd(), buffer->data(), kChunkBytes);
    if (count == 0) return absl::OkStatus();
    if (count < 0 && errno != EINTR) return FileError(errno, path);
    if (count > 0) AGON_RETURN_IF_ERROR(sink({buffer->data(), static_cast<size_t>(count)}));
  }
}

absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes) {
  std::string content;
  AGON_RETURN_IF_ERROR(ReadChunks(path, [&](std::string_view chunk) {
    if (content.size() + chunk.size() > max_bytes) {
      return absl::InvalidArgumentError(
          absl::StrCat(path.string(), ": larger than the limit of ", max_bytes, " bytes"));
    }
    content.append(chunk);
    return absl::OkStatus();
  }));
  return content;
}

absl::Status ReplaceFile(const Path& path, std::string_view content) {
  const Path part = Sibling(path);
  AGON_RETURN_IF_ERROR(RemoveAll(part));
  AGON_ASSIGN_OR_RETURN(const File file, File::Open(part, O_WRONLY | O_CREAT | O_EXCL));
  AGON_RETURN_IF_ERROR(file.Write(content));
  return Rename(part, path);
}

absl::Status Rename(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return FromErrorCode(error, to);
}

absl::Status LinkOrCopy(const Path& from, const Path& to) {
  std::error_code error;
  if (fs::equivalent(from, to, error)) return absl::OkStatus();
  const Path part = Sibling(to);
  AGON_RETURN_IF_ERROR(RemoveAll(part));
  fs::create_hard_link(from, part, error);
  if (error) fs::copy_file(from, part, error);
  AGON_RETURN_IF_ERROR(FromErrorCode(error, from));
  return Rename(part, to);
}

absl::Status CreateDirectories(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return FromErrorCode(error, path);
}

absl::Status SyncDirectory(const Path& path) {
  AGON_ASSIGN_OR_RETURN(const File directory, File::Open(path, O_RDONLY | O_DIRECTORY));
  return directory.Sync();
}

absl::Status RemoveAll(const Path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return FromErrorCode(error, path);
}

bool Exists(const Path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

absl::StatusOr<std::vector<Path>> ListDirectory(const Path& directory) {
  std::vector<Path> entries;
  std::error_code error;
  for (fs::directory_iterator it(directory, error), end; !error && it != end; it.increment(error)) {
    entries.push_back(it->path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    return FromErrorCode(error, directory);
  std::ranges::sort(entries);
  return entries;
}

uint64_t DiskUsage(const Path& directory) {
  uint64_t total = 0;
  std::set<ino_t> seen;
  std::error_code error;
  for (fs::recursive_directory_iterator it(directory, error), end; !error && it != end;
       it.increment(error)) {
    struct stat info{};
    if (lstat(it->path().c_str(), &info) == 0 && S_ISREG(info.st_mode) &&
        seen.insert(info.st_ino).second) {
      total += info.st_size;
    }
  }
  return total;
}

}  // namespace agon
