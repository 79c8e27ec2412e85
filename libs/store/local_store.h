#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/time/time.h"
#include "store/artifact_cache.h"
#include "store/run_directory.h"
#include "store/scratch_folder.h"
#include "store/store.h"

namespace rocksdb {
class Env;
}

namespace agon {

class OpenRuns;
class RunStore;

// The bytes that can still be written on the file system of `directory`.
uint64_t FreeBytes(const Path& directory);

// The run directories under one folder. It opens each when it is first used.
class LocalStore final : public Store {
 public:
  struct Options {
    Path data_dir;
    // If set, other runs in the folder are left alone, and so is one that takes this one's place.
    std::string only_run;
    // Changes no file, and works beside a process that has the run open.
    bool read_only = false;
    // For RocksDB's caches and write buffers, and for the artifacts that are read most, over all
    // runs.
    size_t memory_bytes = size_t{256} << 20;
    // With less room than this, results and stages are refused, so that a run can still be paused,
    // pruned or removed.
    uint64_t min_free_bytes = uint64_t{64} << 20;
    std::function<uint64_t(const Path&)> free_bytes = FreeBytes;
    // Null for the real one.
    rocksdb::Env* env = nullptr;
  };

  explicit LocalStore(Options options);
  ~LocalStore() override;

  absl::StatusOr<v1::CreateRunResponse> CreateRun(const v1::CreateRunRequest& request) override;
  absl::StatusOr<v1::UpdateRunResponse> UpdateRun(const v1::UpdateRunRequest& request) override;
  absl::StatusOr<v1::GetRunResponse> GetRun(const std::string& run_id) override;
  absl::StatusOr<v1::ListRunsResponse> ListRuns() override;
  absl::StatusOr<v1::DeleteRunResponse> DeleteRun(const std::string& run_id) override;
  absl::StatusOr<v1::CommitStageResponse> CommitStage(
      const v1::CommitStageRequest& request) override;
  absl::StatusOr<v1::CommitResultResponse> CommitResult(
      const v1::CommitResultRequest& request) override;
  absl::StatusOr<v1::GetResultsResponse> GetResults(const v1::GetResultsRequest& request) override;
  absl::StatusOr<v1::ListGamesResponse> ListGames(const v1::ListGamesRequest& request) override;
  absl::StatusOr<v1::PruneRunResponse> PruneRun(const std::string& run_id) override;
  absl::StatusOr<v1::CheckRunResponse> CheckRun(const std::string& run_id) override;
  absl::Status WriteArtifact(const std::string& run_id, const std::string& hash,
                             const ChunkSource& source) override;
  absl::Status Read(const v1::ReadRequest& request, const ChunkSink& sink) override;
  absl::Status ExportRun(const std::string& run_id, const SnapshotSink& sink) override;
  absl::Status SalvageRun(const std::string& run_id, const SnapshotSink& sink) override;
  absl::Status ImportRun(const std::string& run_id, const SnapshotSource& source) override;

  // Collects unreferenced artifacts, enforces disk caps, and closes idle runs. Call it every few
  // seconds, with SteadyNow().
  void Maintain(absl::Time now);

 private:
  absl::StatusOr<Path> Directory(const std::string& run_id) const;
  // Has `fill` make a run in the folder that it is given, and then gives that run its id.
  absl::Status AddRun(const std::string& run_id,
                      const std::function<absl::Status(const Path&)>& fill) const;
  absl::Status CheckWritable() const;
  absl::Status CheckRoom() const;
  absl::Status ReadArtifact(const RunStore& run, const v1::ReadRequest& request,
                            const ChunkSink& sink);
  // Calls `use` on the run, which it opens if need be.
  template <typename Use>
  auto With(const std::string& run_id, const Use& use, bool recheck = false);

  // A file that holds room on the disk, since even pruning and pausing have to write. It counts as
  // free.
  Path Reserve() const { return options_.data_dir / ".agon-reserve"; }
  uint64_t ReserveBytes() const;
  void KeepReserve() const;
  void DrawOnReserve() const;

  const Options options_;
  const Path scratch_;
  const std::unique_ptr<OpenRuns> runs_;
  ArtifactCache cache_;
};

}  // namespace agon
