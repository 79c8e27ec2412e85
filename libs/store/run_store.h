#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/time/time.h"
#include "base/mutex.h"
#include "store/game_table.h"
#include "store/pinned_folder.h"
#include "store/run_directory.h"
#include "store/view_table.h"

namespace agon {

inline constexpr int kStoreFormatVersion = 1;

// One run directory, wherever it is moved. The calls are those of Store, and their errors are for
// folder().Reveal. Thread-safe.
class RunStore {
 public:
  // Fills `directory`, which must be empty. The initial model is taken from `uploads`.
  static absl::Status Create(const Path& directory, const v1::CreateRunRequest& request,
                             const ArtifactFolder& uploads, const DatabaseResources& resources);

  // When opened for writing, it first rewrites the views that a crash or an edit has changed.
  static absl::StatusOr<std::shared_ptr<RunStore>> Open(const Path& directory, OpenMode mode,
                                                        const DatabaseResources& resources);

  RunStore(PinnedFolder folder, std::unique_ptr<Database> db);
  ~RunStore();

  const PinnedFolder& folder() const { return folder_; }
  const ArtifactFolder& artifacts() const { return artifacts_; }
  // False if it was opened for reading, or a write has failed.
  bool writable() const { return db_->writable(); }
  bool damaged() const { return !db_->damage().empty(); }
  // False once the run has been moved or removed, or its files overwritten. In the last two cases,
  // nothing more is written.
  bool IsInPlace() const;

  // A damaged run that has work left counts as failed.
  v1::RunState state() const;

  v1::GetRunResponse Get() const;
  absl::Status Update(const v1::UpdateRunRequest& request);
  absl::Status CommitStage(const v1::CommitStageRequest& request);
  absl::StatusOr<v1::CommitResultResponse> CommitResult(const v1::CommitResultRequest& request);
  absl::StatusOr<v1::GetResultsResponse> GetResults(const v1::GetResultsRequest& request) const;
  absl::StatusOr<v1::ListGamesResponse> ListGames(const v1::ListGamesRequest& request) const;
  absl::Status WriteArtifact(const std::string& hash, const ChunkSource& source);
  absl::Status Read(const v1::ReadRequest& request, const ChunkSink& sink) const;

  // These walk the whole run, and are in run_upkeep.cc.

  // Drops about `share` of the games that no later stage needs, oldest first, and counts them.
  absl::StatusOr<int64_t> Prune(double share);
  v1::CheckRunResponse Check() const;
  // Writes the views that are behind, and collects artifacts and enforces the disk cap if anything
  // has changed.
  absl::Status Maintain(absl::Time now);

  // In run_salvage.cc.
  absl::Status Salvage(const SnapshotSink& sink);

  // These two are in run_snapshot.cc.

  absl::Status Export(const SnapshotSink& sink);
  // Fills `directory`, which must be empty, and checks the result. The run gets a new uid, so that
  // no result meant for the original is taken for the copy.
  static absl::Status Import(const Path& directory, const SnapshotSource& source,
                             const DatabaseResources& resources);

 private:
  // By the index of their task.
  using Results = std::map<int, v1::StoredResult>;

  struct Trial {
    v1::TrialRecord record;
    // Of the open stage, and of the next one's early tasks.
    Results results;
    Results early_results;
    int64_t first_game = 0;
  };

  using Digests = google::protobuf::RepeatedPtrField<std::string>;

  class Importer;
  class Salvager;

  // Gives a visitor the keys and values of a snapshot.
  using EntrySource = std::function<absl::Status(const Database::Visitor&)>;

  static constexpr const char* kRunKey = "run";

  static std::string FirstGameKey(int trial);
  static std::string TrialKey(int trial);
  // Makes a run's folders and its empty database.
  static absl::StatusOr<std::unique_ptr<Database>> Prepare(const Path& directory,
                                                           const DatabaseResources& resources);

  // Drops the results, and their games, whose task is not the same in `now` as it was `before`.
  absl::Status DropChanged(int trial, const std::string& prefix, const Digests& before,
                           const Digests& now, Results& results, WriteBatch& batch) const;
  absl::Status LoadResults(const std::string& prefix, const Digests& tasks, Results& results) const;
  // CommitResult, short of making it durable.
  absl::StatusOr<v1::CommitResultResponse::Verdict> AddResult(
      const v1::CommitResultRequest& request);
  // Sends all of a snapshot but its end.
  absl::Status SendSnapshot(const EntrySource& entries, const std::set<std::string>& artifacts,
                            const SnapshotSink& sink) const;
  void Unpin(const std::set<std::string>& artifacts) ABSL_LOCKS_EXCLUDED(mutex_);
  // Empty if the run is not known to be damaged.
  std::string DescribeDamage() const;

  absl::Status Load() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status RequireWritable() const;
  std::set<std::string> ReferencedArtifacts() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status EnforceDiskCap(double cap_mb);

  const PinnedFolder folder_;
  const std::unique_ptr<Database> db_;

  const ArtifactFolder artifacts_;
  const GameTable games_;

  // Held while old games are removed or checked. Commits go on meanwhile.
  mutable Mutex pruning_ ABSL_ACQUIRED_BEFORE(mutex_);

  // Held from the checks of a commit until these copies of the database are up to date.
  mutable Mutex mutex_;
  ViewTable views_;  // Guarded too, except for Read.
  v1::RunRecord run_ ABSL_GUARDED_BY(mutex_);
  std::map<int, Trial> trials_ ABSL_GUARDED_BY(mutex_);
  // Artifacts that no commit has named yet, with the time of their upload.
  std::map<std::string, absl::Time> uploads_ ABSL_GUARDED_BY(mutex_);
  // Artifacts that an export has yet to send.
  std::multiset<std::string> pinned_ ABSL_GUARDED_BY(mutex_);
  bool changed_ ABSL_GUARDED_BY(mutex_) = true;
  std::string cap_warning_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace agon
