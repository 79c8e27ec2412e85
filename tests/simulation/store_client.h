#pragma once

#include <vector>

#include "tests/simulation/network.h"
#include "tests/simulation/store_server.h"

namespace agon::simulation {

// The store as a process reaches it over the simulated network. It has the calls that daemons make.
class StoreClient final : public Store {
 public:
  // What has been read through it.
  struct Reads {
    std::vector<std::string> artifacts;
    // Each is a first id and an end.
    std::vector<std::pair<int64_t, int64_t>> games;
  };

  StoreClient(Network& network, const Process& process, StoreServer& server,
              std::stop_token stop = {})
      : network_(network), process_(process), server_(server), stop_(std::move(stop)) {}

  const Reads& reads() const { return reads_; }

  absl::StatusOr<v1::CreateRunResponse> CreateRun(const v1::CreateRunRequest& request) override;
  absl::StatusOr<v1::UpdateRunResponse> UpdateRun(const v1::UpdateRunRequest& request) override;
  absl::StatusOr<v1::GetRunResponse> GetRun(const std::string& run_id) override;
  absl::StatusOr<v1::ListRunsResponse> ListRuns() override;
  absl::StatusOr<v1::CommitStageResponse> CommitStage(
      const v1::CommitStageRequest& request) override;
  absl::StatusOr<v1::CommitResultResponse> CommitResult(
      const v1::CommitResultRequest& request) override;
  absl::StatusOr<v1::GetResultsResponse> GetResults(const v1::GetResultsRequest& request) override;
  absl::StatusOr<v1::ListGamesResponse> ListGames(const v1::ListGamesRequest& request) override;
  absl::StatusOr<v1::CheckRunResponse> CheckRun(const std::string& run_id) override;
  absl::Status WriteArtifact(const std::string& run_id, const std::string& hash,
                             const ChunkSource& source) override;
  absl::Status Read(const v1::ReadRequest& request, const ChunkSink& sink) override;

  absl::StatusOr<v1::DeleteRunResponse> DeleteRun(const std::string& /*run_id*/) override {
    return ForPeople();
  }
  absl::StatusOr<v1::PruneRunResponse> PruneRun(const std::string& /*run_id*/) override {
    return ForPeople();
  }
  absl::Status ExportRun(const std::string& /*run_id*/, const SnapshotSink& /*sink*/) override {
    return ForPeople();
  }
  absl::Status SalvageRun(const std::string& /*run_id*/, const SnapshotSink& /*sink*/) override {
    return ForPeople();
  }
  absl::Status ImportRun(const std::string& /*run_id*/, const SnapshotSource& /*source*/) override {
    return ForPeople();
  }

 private:
  static absl::Status ForPeople() { return absl::UnimplementedError("no daemon makes this call"); }

  // `acknowledge` is called on the server, if it answers that the call succeeded.
  template <typename Response>
  absl::StatusOr<Response> Call(
      const std::function<absl::StatusOr<Response>(LocalStore&)>& call,
      const std::function<absl::Status(Ledger&, const Response&)>& acknowledge = nullptr,
      bool closes = false);

  Network& network_;
  const Process& process_;
  StoreServer& server_;
  const std::stop_token stop_;
  Reads reads_;
};

}  // namespace agon::simulation
