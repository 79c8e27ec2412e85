#pragma once

#include "agon/v1/replay_store.grpc.pb.h"
#include "rpc/client.h"
#include "store/store.h"

namespace agon {

// A store behind gRPC. Each call is one attempt, which a stop request cancels.
class RemoteStore final : public Store {
 public:
  explicit RemoteStore(const Peer& peer, std::stop_token stop = {})
      : client_(peer, std::move(stop)) {}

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

 private:
  absl::Status Export(const v1::ExportRunRequest& request, const SnapshotSink& sink);

  Client<v1::ReplayStoreService> client_;
};

}  // namespace agon
