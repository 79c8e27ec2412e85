#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "agon/v1/replay_store.pb.h"
#include "base/files.h"

namespace agon {

inline constexpr uint64_t kMaxArtifactBytes = uint64_t{2} << 30;

// Passes a whole content to the sink, a piece at a time.
using ChunkSource = std::function<absl::Status(const ChunkSink&)>;

using SnapshotSink = std::function<absl::Status(const v1::SnapshotPiece&)>;
using SnapshotSource = std::function<absl::Status(const SnapshotSink&)>;

// The replay store, in this process or behind gRPC. replay_store.proto describes the calls.
// Thread-safe.
class Store {
 public:
  virtual ~Store() = default;

  virtual absl::StatusOr<v1::CreateRunResponse> CreateRun(const v1::CreateRunRequest& request) = 0;
  virtual absl::StatusOr<v1::UpdateRunResponse> UpdateRun(const v1::UpdateRunRequest& request) = 0;
  virtual absl::StatusOr<v1::GetRunResponse> GetRun(const std::string& run_id) = 0;
  virtual absl::StatusOr<v1::ListRunsResponse> ListRuns() = 0;
  virtual absl::StatusOr<v1::DeleteRunResponse> DeleteRun(const std::string& run_id) = 0;
  virtual absl::StatusOr<v1::CommitStageResponse> CommitStage(
      const v1::CommitStageRequest& request) = 0;
  virtual absl::StatusOr<v1::CommitResultResponse> CommitResult(
      const v1::CommitResultRequest& request) = 0;
  virtual absl::StatusOr<v1::GetResultsResponse> GetResults(
      const v1::GetResultsRequest& request) = 0;
  virtual absl::StatusOr<v1::ListGamesResponse> ListGames(const v1::ListGamesRequest& request) = 0;
  virtual absl::StatusOr<v1::PruneRunResponse> PruneRun(const std::string& run_id) = 0;
  virtual absl::StatusOr<v1::CheckRunResponse> CheckRun(const std::string& run_id) = 0;
  virtual absl::Status WriteArtifact(const std::string& run_id, const std::string& hash,
                                     const ChunkSource& source) = 0;
  // What reached the sink is good only if the call succeeds.
  virtual absl::Status Read(const v1::ReadRequest& request, const ChunkSink& sink) = 0;
  virtual absl::Status ExportRun(const std::string& run_id, const SnapshotSink& sink) = 0;
  // Exports all that is sound of a run that may be damaged. The last piece says what is lost.
  virtual absl::Status SalvageRun(const std::string& run_id, const SnapshotSink& sink) = 0;
  virtual absl::Status ImportRun(const std::string& run_id, const SnapshotSource& source) = 0;

  // Returns the artifact's hash.
  absl::StatusOr<std::string> Upload(const std::string& run_id, std::string_view content);
  absl::StatusOr<std::string> Download(const std::string& run_id, const std::string& hash);
  absl::StatusOr<std::string> ReadView(const std::string& run_id, const std::string& path);

  // Visits every page of a query.
  absl::Status ForEachGame(v1::ListGamesRequest request,
                           const std::function<absl::Status(const v1::GameRecord&)>& visit);
};

// An id is 1 to 64 of A-Z a-z 0-9 . _ - and does not start with a dot.
absl::Status CheckRunId(std::string_view run_id);

// A request with only its run_id set.
template <typename Request>
Request ForRun(const std::string& run_id) {
  Request request;
  request.set_run_id(run_id);
  return request;
}

// The artifacts that came with the run when it was submitted.
std::vector<std::string> InputsOf(const v1::RunRecord& run);

v1::ViewStep AppendView(const std::string& path, const std::string& content);
v1::ViewStep ReplaceView(const std::string& path, const std::string& content);
v1::ViewStep LinkView(const std::string& path, const std::string& artifact);
v1::ViewStep RemoveView(const std::string& path);

}  // namespace agon
