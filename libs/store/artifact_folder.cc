#include "store/artifact_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>
#include <optional>

#include "absl/crc/crc32c.h"
#include "base/mutex.h"
#include "base/random.h"
#include "base/text.h"

namespace agon {
namespace {

constexpr const char* kPartialExtension = ".part";

absl::Status CheckHash(const std::string& hash) {
  if (Sha256::IsDigest(hash)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Quote(hash), " is not an artifact's hash"));
}

// The CRC-32C of content that has matched its hash. A model may be too large to keep in memory, and
// a CRC finds later damage at a small part of SHA-256's cost.
class KnownChecksums {
 public:
  static KnownChecksums& Shared() {
    static auto* const kShared = new KnownChecksums;
    return *kShared;
  }

  std::optional<absl::crc32c_t> Find(const std::string& hash) {
    const MutexLock lock(mutex_);
    const auto found = checksums_.find(hash);
    if (found == checksums_.end()) return std::nullopt;
    return found->second;
  }

  void Add(const std::string& hash, absl::crc32c_t checksum) {
    const MutexLock lock(mutex_);
    if (checksums_.size() == kCapacity) checksums_.clear();
    checksums_[hash] = checksum;
  }

 private:
  static constexpr size_t kCapacity = 1024;

  Mutex mutex_;
  std::map<std::string, absl::crc32c_t> checksums_ ABSL_GUARDED_BY(mutex_);
};

// Checks the content against `known` or, without that, against the file's name.
absl::Status ReadChecked(const Path& file, std::optional<absl::crc32c_t> known,
                         const ChunkSink& sink) {
  Sha256 hasher;
  absl::crc32c_t checksum{0};
  AGON_RETURN_IF_ERROR(ReadChunks(file, [&](std::string_view chunk) {
    if (!known) hasher.Update(chunk);
    checksum = absl::ExtendCrc32c(checksum, chunk);
    return sink(chunk);
  }));
  const std::string hash = file.filename();
  if (known ? checksum != *known : std::move(hasher).Finish() != hash) {
    return absl::DataLossError(
        absl::StrCat(file.string(), " is damaged: its content does not match its name"));
  }
  if (!known) KnownChecksums::Shared().Add(hash, checksum);
  return absl::OkStatus();
}

}  // namespace

absl::Status ArtifactFolder::Writer::Append(std::string_view chunk) {
  size_ += chunk.size();
  if (size_ > kMaxArtifactBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("an artifact may have at most ", kMaxArtifactBytes, " bytes"));
  }
  hasher_.Update(chunk);
  return file_.Write(chunk);
}

absl::Status ArtifactFolder::Writer::Finish() {
  if (std::move(hasher_).Finish() != hash()) {
    return absl::DataLossError(absl::StrCat("the upload does not match its hash, ", hash()));
  }
  AGON_RETURN_IF_ERROR(file_.Sync());
  // A sound copy stays, so that the views that link it go on sharing its space.
  if (!ArtifactFolder(target_.parent_path()).Check(hash()).ok()) {
    AGON_RETURN_IF_ERROR(Rename(part_, target_));
  }
  return SyncDirectory(target_.parent_path());
}

absl::Status ArtifactFolder::Write(const std::string& hash, const ChunkSource& source) const {
  AGON_ASSIGN_OR_RETURN(const auto writer, Begin(hash));
  AGON_RETURN_IF_ERROR(source([&](std::string_view chunk) { return writer->Append(chunk); }));
  return writer->Finish();
}

absl::StatusOr<std::unique_ptr<ArtifactFolder::Writer>> ArtifactFolder::Begin(
    const std::string& hash) const {
  AGON_RETURN_IF_ERROR(CheckHash(hash));
  const Path part = folder_ / (UniqueId() + kPartialExtension);
  AGON_ASSIGN_OR_RETURN(File file, File::Open(part, O_WRONLY | O_CREAT | O_EXCL, 0444));
  return std::make_unique<Writer>(part, std::move(file), PathOf(hash));
}

absl::Status ArtifactFolder::Read(const std::string& hash, const ChunkSink& sink) const {
  AGON_RETURN_IF_ERROR(CheckHash(hash));
  return ReadChecked(PathOf(hash), KnownChecksums::Shared().Find(hash), sink);
}

absl::Status ArtifactFolder::Check(const std::string& hash) const {
  AGON_RETURN_IF_ERROR(CheckHash(hash));
  return ReadChecked(PathOf(hash), std::nullopt,
                     [](std::string_view /*chunk*/) { return absl::OkStatus(); });
}

std::optional<ArtifactFolder::Stamp> ArtifactFolder::StampOf(const std::string& hash) const {
  struct stat info{};
  if (!Sha256::IsDigest(hash) || stat(PathOf(hash).c_str(), &info) != 0) return std::nullopt;
  return Stamp{absl::StrCat(hash, " ", info.st_ino, " ", info.st_size, " ", info.st_mtim.tv_sec,
                            ".", info.st_mtim.tv_nsec),
               static_cast<uint64_t>(info.st_size)};
}

absl::Status ArtifactFolder::Require(const std::string& hash) const {
  AGON_RETURN_IF_ERROR(CheckHash(hash));
  if (Exists(PathOf(hash))) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(PathOf(hash).string(), " is missing"));
}

absl::StatusOr<std::vector<std::string>> ArtifactFolder::List() const {
  // Upkeep asks every second, and ListDirectory's paths are several times as large as their names.
  std::vector<std::string> hashes;
  std::error_code error;
  for (std::filesystem::directory_iterator it(folder_, error), end; !error && it != end;
       it.increment(error)) {
    std::string name = it->path().filename();
    if (Sha256::IsDigest(name)) hashes.push_back(std::move(name));
  }
  if (error && error != std::errc::no_such_file_or_directory)
    return FileError(error.value(), folder_);
  return hashes;
}

absl::Status ArtifactFolder::RemovePartialFiles() const {
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> files, ListDirectory(folder_));
  for (const Path& path : files) {
    if (path.extension() == kPartialExtension) AGON_RETURN_IF_ERROR(RemoveAll(path));
  }
  return absl::OkStatus();
}

}  // namespace agon
