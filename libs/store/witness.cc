#include "store/witness.h"

#include <fcntl.h>
#include <unistd.h>

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/random.h"
#include "base/runtime.h"
#include "base/status.h"

namespace agon {
namespace {

constexpr size_t kMaxWitnessBytes = 256;

absl::StatusOr<std::string> TextOf(const File& file, const Path& path) {
  std::string text(kMaxWitnessBytes, '\0');
  const ssize_t size = pread(file.fd(), text.data(), text.size(), 0);
  if (size < 0) return FileError(errno, path);
  text.resize(size);
  return text;
}

}  // namespace

// The lines are the sequence number, the log's number and the writer. Only the first must be there.
absl::StatusOr<Witness::Mark> Witness::Read(const Path& database) {
  const Path path = FileIn(database);
  const absl::StatusOr<File> file = File::Open(path, O_RDONLY);
  if (absl::IsNotFound(file.status())) return Mark();
  AGON_RETURN_IF_ERROR(file.status());
  AGON_ASSIGN_OR_RETURN(const std::string text, TextOf(*file, path));
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  Mark mark;
  if (lines.size() > 1 && absl::SimpleAtoi(lines[0], &mark.sequence) &&
      (lines[1].empty() || absl::SimpleAtoi(lines[1], &mark.log))) {
    return mark;
  }
  return absl::DataLossError(absl::StrCat(path.string(),
                                          " is damaged, so commits may be missing. Restore it or, "
                                          "to go on from the last commit that is left, delete it"));
}

absl::StatusOr<std::unique_ptr<Witness>> Witness::Claim(const Path& database) {
  const Path path = FileIn(database);
  const bool is_new = !Exists(path);
  AGON_ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR | O_CREAT));
  AGON_ASSIGN_OR_RETURN(const bool locked, file.TryLock());
  if (!locked) return nullptr;
  AGON_ASSIGN_OR_RETURN(std::string text, TextOf(file, path));
  auto witness = std::make_unique<Witness>(std::move(file), path, std::move(text));
  if (!is_new) return witness;
  absl::Status status = witness->Note({});
  status.Update(SyncDirectory(database));
  if (status.ok()) return witness;
  RemoveAll(path).IgnoreError();  // An empty one would count as damage.
  return status;
}

Witness::Witness(File file, Path path, std::string text)
    : file_(std::move(file)), path_(std::move(path)), writer_(UniqueId()), text_(std::move(text)) {}

absl::Status Witness::Note(const Mark& mark) {
  {
    // Of one length, and within one sector, so that a power cut leaves the old text or the new.
    std::string text = absl::StrFormat("%020d\n%020d\n%s\n", mark.sequence, mark.log, writer_);
    const MutexLock lock(mutex_);
    if (pwrite(file_.fd(), text.data(), text.size(), 0) != std::ssize(text) ||
        (text_.size() > text.size() && ftruncate(file_.fd(), std::ssize(text)) != 0)) {
      return FileError(errno, path_);
    }
    text_ = std::move(text);
  }
  const int error = Runtime::Current().SyncFile(file_.fd(), /*whole=*/false);
  return error == 0 ? absl::OkStatus() : FileError(error, path_);
}

bool Witness::IsIntact() const {
  const MutexLock lock(mutex_);
  return file_.IsAt(path_) && TextOf(file_, path_).value_or("") == text_;
}

}  // namespace agon
