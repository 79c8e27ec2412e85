#include "store/artifact_folder.h"

#include <fcntl.h>

#include "base/random.h"
#include "base/text.h"

namespace agon {
namespace {

constexpr const char* kPartialExtension = ".part";

absl::Status CheckHash(const std::string& hash) {
  if (Sha256::IsDigest(hash)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Quote(hash), " is not an artifact's hash"));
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
  Sha256 hasher;
  AGON_RETURN_IF_ERROR(ReadChunks(PathOf(hash), [&](std::string_view chunk) {
    hasher.Update(chunk);
    return sink(chunk);
  }));
  if (std::move(hasher).Finish() == hash) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(PathOf(hash).string(), " is damaged: its content does not match its name"));
}

absl::Status ArtifactFolder::Check(const std::string& hash) const {
  return Read(hash, [](std::string_view /*chunk*/) { return absl::OkStatus(); });
}

absl::Status ArtifactFolder::Require(const std::string& hash) const {
  AGON_RETURN_IF_ERROR(CheckHash(hash));
  if (Exists(PathOf(hash))) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(PathOf(hash).string(), " is missing"));
}

std::vector<std::string> ArtifactFolder::List() const {
  std::vector<std::string> hashes;
  for (const Path& path : ListDirectory(folder_)) {
    if (Sha256::IsDigest(path.filename().native())) hashes.push_back(path.filename());
  }
  return hashes;
}

void ArtifactFolder::RemovePartialFiles() const {
  for (const Path& path : ListDirectory(folder_)) {
    if (path.extension() == kPartialExtension) RemoveAll(path).IgnoreError();
  }
}

}  // namespace agon
