#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/sha256.h"
#include "store/store.h"

namespace agon {

// A folder of read-only files, each named by the SHA-256 of its content.
class ArtifactFolder {
 public:
  // An artifact that is being written. Nothing is left of it unless Finish succeeds.
  class Writer {
   public:
    Writer(Path part, File file, Path target)
        : part_(std::move(part)), file_(std::move(file)), target_(std::move(target)) {}
    ~Writer() { RemoveAll(part_).IgnoreError(); }

    std::string hash() const { return target_.filename(); }
    absl::Status Append(std::string_view chunk);
    absl::Status Finish();

   private:
    const Path part_;
    const File file_;
    const Path target_;
    Sha256 hasher_;
    uint64_t size_ = 0;
  };

  explicit ArtifactFolder(Path folder) : folder_(std::move(folder)) {}

  // The file appears whole and synced, or not at all.
  absl::Status Write(const std::string& hash, const ChunkSource& source) const;
  absl::StatusOr<std::unique_ptr<Writer>> Begin(const std::string& hash) const;

  // DataLoss, at the end, if the content does not match its name.
  absl::Status Read(const std::string& hash, const ChunkSink& sink) const;
  absl::Status Check(const std::string& hash) const;

  struct Stamp {
    // Changes if the file is written to or replaced.
    std::string identity;
    uint64_t bytes = 0;
  };
  // Empty unless the artifact is here.
  std::optional<Stamp> StampOf(const std::string& hash) const;

  // FailedPrecondition unless the artifact is here.
  absl::Status Require(const std::string& hash) const;

  // The hashes of the artifacts that are here.
  absl::StatusOr<std::vector<std::string>> List() const;

  // Removes what interrupted writes left behind. No write may be in progress.
  absl::Status RemovePartialFiles() const;

  // `hash` must be a digest.
  Path PathOf(const std::string& hash) const { return folder_ / hash; }

 private:
  Path folder_;
};

}  // namespace agon
