#include "store/remote_store.h"

namespace agon {
namespace {

using Stub = v1::ReplayStoreService::Stub;

// For calls whose work grows with the run or the artifact.
constexpr absl::Duration kSlowCallTimeout = absl::Minutes(30);
constexpr size_t kChunkBytes = 1 << 20;

}  // namespace

absl::StatusOr<v1::CreateRunResponse> RemoteStore::CreateRun(const v1::CreateRunRequest& request) {
  return client_.Call(&Stub::CreateRun, request);
}

absl::StatusOr<v1::UpdateRunResponse> RemoteStore::UpdateRun(const v1::UpdateRunRequest& request) {
  return client_.Call(&Stub::UpdateRun, request);
}

absl::StatusOr<v1::GetRunResponse> RemoteStore::GetRun(const std::string& run_id) {
  return client_.Call(&Stub::GetRun, ForRun<v1::GetRunRequest>(run_id));
}

absl::StatusOr<v1::ListRunsResponse> RemoteStore::ListRuns() {
  return client_.Call(&Stub::ListRuns, v1::ListRunsRequest());
}

absl::StatusOr<v1::DeleteRunResponse> RemoteStore::DeleteRun(const std::string& run_id) {
  return client_.Call(&Stub::DeleteRun, ForRun<v1::DeleteRunRequest>(run_id), kSlowCallTimeout);
}

absl::StatusOr<v1::CommitStageResponse> RemoteStore::CommitStage(
    const v1::CommitStageRequest& request) {
  return client_.Call(&Stub::CommitStage, request);
}

absl::StatusOr<v1::CommitResultResponse> RemoteStore::CommitResult(
    const v1::CommitResultRequest& request) {
  return client_.Call(&Stub::CommitResult, request);
}

absl::StatusOr<v1::GetResultsResponse> RemoteStore::GetResults(
    const v1::GetResultsRequest& request) {
  return client_.Call(&Stub::GetResults, request);
}

absl::StatusOr<v1::ListGamesResponse> RemoteStore::ListGames(const v1::ListGamesRequest& request) {
  return client_.Call(&Stub::ListGames, request);
}

absl::StatusOr<v1::PruneRunResponse> RemoteStore::PruneRun(const std::string& run_id) {
  return client_.Call(&Stub::PruneRun, ForRun<v1::PruneRunRequest>(run_id), kSlowCallTimeout);
}

absl::StatusOr<v1::CheckRunResponse> RemoteStore::CheckRun(const std::string& run_id) {
  return client_.Call(&Stub::CheckRun, ForRun<v1::CheckRunRequest>(run_id), kSlowCallTimeout);
}

absl::Status RemoteStore::WriteArtifact(const std::string& run_id, const std::string& hash,
                                        const ChunkSource& source) {
  CallContext context(kSlowCallTimeout, client_.stop());
  v1::WriteArtifactResponse response;
  const auto writer = client_.stub().WriteArtifact(context.get(), &response);
  auto request = ForRun<v1::WriteArtifactRequest>(run_id);
  request.set_hash(hash);
  bool open = writer->Write(request);
  const absl::Status sent = source([&](std::string_view bytes) {
    for (size_t at = 0; open && at < bytes.size(); at += kChunkBytes) {
      request.set_chunk(bytes.substr(at, kChunkBytes));
      open = writer->Write(request);
    }
    return open ? absl::OkStatus() : absl::AbortedError("the stream has ended");
  });
  const bool source_failed = open && !sent.ok();
  if (source_failed) context.get()->TryCancel();
  writer->WritesDone();
  const absl::Status finished = client_.peer().ToStatus(writer->Finish());
  return source_failed ? sent : finished;
}

absl::Status RemoteStore::Read(const v1::ReadRequest& request, const ChunkSink& sink) {
  CallContext context(kSlowCallTimeout, client_.stop());
  const auto reader = client_.stub().Read(context.get(), request);
  absl::Status status;
  v1::ReadResponse response;
  while (status.ok() && reader->Read(&response)) status = sink(response.chunk());
  if (!status.ok()) context.get()->TryCancel();
  status.Update(client_.peer().ToStatus(reader->Finish()));
  return status;
}

}  // namespace agon
