#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "agon/v1/store_format.pb.h"
#include "store/artifact_folder.h"
#include "store/database.h"
#include "store/pinned_folder.h"

namespace agon {

using ViewSteps = google::protobuf::RepeatedPtrField<v1::ViewStep>;

// The files that people read. The database holds their content; the files are copies that can be
// made again. Not thread-safe.
class ViewTable {
 public:
  ViewTable(const PinnedFolder& folder, Database& db, const ArtifactFolder& artifacts)
      : folder_(folder), db_(db), artifacts_(artifacts) {}

  absl::Status Load();

  // Adds `steps` to `batch`, writes the batch, and then brings the files up to date. If only that
  // last part fails, the commit stands and the next one tries again.
  absl::Status Commit(const ViewSteps& steps, WriteBatch& batch);

  // Rewrites every file that differs from the database, and restores a missing artifact from a
  // sound file that links it.
  absl::Status Repair();

  // Whether a file could not be written, as on a full disk. Repair tries again.
  bool behind() const { return !unwritten_.empty(); }

  // Names each file that differs, unless a crash interrupted its last update.
  void Check(std::vector<std::string>& problems) const;

  absl::StatusOr<v1::ViewHead> Find(const std::string& path) const;

  // Needs no other access to be held off, since `head` fixes what is read.
  absl::Status Read(const std::string& path, const v1::ViewHead& head, const ChunkSink& sink) const;

  // Artifacts by the path that links them.
  std::map<std::string, std::string> Links() const;

  const std::map<std::string, v1::ViewHead>& heads() const { return heads_; }

  // Gives `visit` the keys and values of a view. Where the database is damaged, an appended view
  // comes from its file. Returns whether it is whole. Like Read, it holds nothing off.
  absl::StatusOr<bool> Salvage(const std::string& path, const v1::ViewHead& head,
                               const Database::Visitor& visit) const;

 private:
  absl::Status Plan(const v1::ViewStep& step, v1::ViewHead& head, WriteBatch& batch) const;
  absl::Status UpdateFile(const v1::ViewStep& step) const;
  absl::Status Rewrite(const std::string& path) const;
  bool FileMatches(const std::string& path, const v1::ViewHead& head) const;
  absl::Status MarkWritten();

  const PinnedFolder& folder_;
  Database& db_;
  const ArtifactFolder& artifacts_;
  std::map<std::string, v1::ViewHead> heads_;
  std::set<std::string> unwritten_;  // Committed, but perhaps not yet in their files.
};

}  // namespace agon
