#include "tests/simulation/store_client.h"

#include "rpc/client.h"

namespace agon::simulation {
namespace {

ChunkSink AppendingTo(std::string& content) {
  return [&content](std::string_view chunk) {
    content.append(chunk);
    return absl::OkStatus();
  };
}

template <typename Response>
auto NotingRun(const v1::RunRecord& run) {
  return [run](Ledger& ledger, const Response& /*response*/) {
    ledger.NoteRun(run);
    return absl::OkStatus();
  };
}

}  // namespace

template <typename Response>
absl::StatusOr<Response> StoreClient::Call(
    const std::function<absl::StatusOr<Response>(LocalStore&)>& call,
    const std::function<absl::Status(Ledger&, const Response&)>& acknowledge, bool closes) {
  const auto serve = [=, &server = server_](const Network::Reply<Response>& reply) {
    absl::StatusOr<Response> response = server.Serve(call, closes);
    if (response.ok() && acknowledge) server.NoteFault(acknowledge(server.ledger(), *response));
    reply(std::move(response));
  };
  return network_.Call<Response>(process_, server_.host(), kCallTimeout, stop_, serve);
}

absl::StatusOr<v1::CreateRunResponse> StoreClient::CreateRun(const v1::CreateRunRequest& request) {
  return Call<v1::CreateRunResponse>(
      [request](LocalStore& store) { return store.CreateRun(request); },
      NotingRun<v1::CreateRunResponse>(request.run()), /*closes=*/true);
}

absl::StatusOr<v1::UpdateRunResponse> StoreClient::UpdateRun(const v1::UpdateRunRequest& request) {
  return Call<v1::UpdateRunResponse>(
      [request](LocalStore& store) { return store.UpdateRun(request); },
      NotingRun<v1::UpdateRunResponse>(request.run()));
}

absl::StatusOr<v1::GetRunResponse> StoreClient::GetRun(const std::string& run_id) {
  return Call<v1::GetRunResponse>([run_id](LocalStore& store) { return store.GetRun(run_id); });
}

absl::StatusOr<v1::ListRunsResponse> StoreClient::ListRuns() {
  return Call<v1::ListRunsResponse>(&LocalStore::ListRuns);
}

absl::StatusOr<v1::CommitStageResponse> StoreClient::CommitStage(
    const v1::CommitStageRequest& request) {
  const auto shared = std::make_shared<const v1::CommitStageRequest>(request);
  return Call<v1::CommitStageResponse>(
      [shared](LocalStore& store) { return store.CommitStage(*shared); },
      [shared](Ledger& ledger, const auto& /*response*/) { return ledger.NoteStage(*shared); });
}

absl::StatusOr<v1::CommitResultResponse> StoreClient::CommitResult(
    const v1::CommitResultRequest& request) {
  const auto shared = std::make_shared<const v1::CommitResultRequest>(request);
  return Call<v1::CommitResultResponse>(
      [shared](LocalStore& store) { return store.CommitResult(*shared); },
      [shared](Ledger& ledger, const auto& response) {
        return ledger.NoteResult(shared->task(), response.verdict());
      });
}

absl::StatusOr<v1::GetResultsResponse> StoreClient::GetResults(
    const v1::GetResultsRequest& request) {
  return Call<v1::GetResultsResponse>(
      [request](LocalStore& store) { return store.GetResults(request); });
}

absl::StatusOr<v1::ListGamesResponse> StoreClient::ListGames(const v1::ListGamesRequest& request) {
  reads_.games.emplace_back(request.first_id(), request.end_id());
  return Call<v1::ListGamesResponse>(
      [request](LocalStore& store) { return store.ListGames(request); });
}

absl::StatusOr<v1::CheckRunResponse> StoreClient::CheckRun(const std::string& run_id) {
  return Call<v1::CheckRunResponse>([run_id](LocalStore& store) { return store.CheckRun(run_id); });
}

absl::Status StoreClient::WriteArtifact(const std::string& run_id, const std::string& hash,
                                        const ChunkSource& source) {
  const auto content = std::make_shared<std::string>();
  AGON_RETURN_IF_ERROR(source(AppendingTo(*content)));
  const auto write = [=](LocalStore& store) -> absl::StatusOr<bool> {
    AGON_RETURN_IF_ERROR(
        store.WriteArtifact(run_id, hash, [&](const ChunkSink& sink) { return sink(*content); }));
    return true;
  };
  return Call<bool>(write).status();
}

absl::Status StoreClient::Read(const v1::ReadRequest& request, const ChunkSink& sink) {
  using Content = std::shared_ptr<std::string>;
  if (!request.has_view()) reads_.artifacts.push_back(request.artifact());
  const auto read = [request](LocalStore& store) -> absl::StatusOr<Content> {
    auto content = std::make_shared<std::string>();
    AGON_RETURN_IF_ERROR(store.Read(request, AppendingTo(*content)));
    return content;
  };
  AGON_ASSIGN_OR_RETURN(const Content content, Call<Content>(read));
  return sink(*content);
}

}  // namespace agon::simulation
