#include "store/remote_store.h"

namespace agon {
namespace {

using Stub = v1::ReplayStoreService::Stub;

// For calls whose work grows with the run or the artifact.
constexpr absl::Duration kSlowCallTimeout = absl::Minutes(30);
constexpr absl::Duration kSnapshotTimeout = absl::Hours(24);
constexpr size_t kChunkBytes = 1 << 20;

// Passes each response to `take`. An error from that ends the call.
template <typename Response, typename Take>
absl::Status ReadStream(const Peer& peer, CallContext& context,
                        grpc::ClientReader<Response>& reader, const Take& take) {
  absl::Status status;
  for (Response response; status.ok() && reader.Read(&response);) status = take(response);
  if (!status.ok()) context.get()->TryCancel();
  status.Update(peer.ToStatus(reader.Finish()));
  return status;
}

// Gives `produce` a function that sends a request. If the server ends the call first, its error
// is the one that is returned.
template <typename Request, typename Produce>
absl::Status WriteStream(const Peer& peer, CallContext& context,
                         grpc::ClientWriter<Request>& writer, const Produce& produce) {
  bool open = true;
  const absl::Status sent = produce([&](const Request& request) {
    open = open && writer.Write(request);
    return open ? absl::OkStatus() : absl::AbortedError("the stream has ended");
  });
  const bool source_failed = open && !sent.ok();
  if (source_failed) context.get()->TryCancel();
  writer.WritesDone();
  const absl::Status finished = peer.ToStatus(writer.Finish());
  return source_failed ? sent : finished;
}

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
  const auto stub = client_.NewStub();
  CallContext context(client_.peer(), kSlowCallTimeout, client_.stop());
  v1::WriteArtifactResponse response;
  const auto writer = stub->WriteArtifact(context.get(), &response);
  return WriteStream(client_.peer(), context, *writer, [&](const auto& send) {
    auto request = ForRun<v1::WriteArtifactRequest>(run_id);
    request.set_hash(hash);
    AGON_RETURN_IF_ERROR(send(request));
    return source([&](std::string_view bytes) {
      for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
        request.set_chunk(bytes.substr(at, kChunkBytes));
        AGON_RETURN_IF_ERROR(send(request));
      }
      return absl::OkStatus();
    });
  });
}

absl::Status RemoteStore::Read(const v1::ReadRequest& request, const ChunkSink& sink) {
  const auto stub = client_.NewStub();
  CallContext context(client_.peer(), kSlowCallTimeout, client_.stop());
  return ReadStream(client_.peer(), context, *stub->Read(context.get(), request),
                    [&](const v1::ReadResponse& response) { return sink(response.chunk()); });
}

absl::Status RemoteStore::ExportRun(const std::string& run_id, const SnapshotSink& sink) {
  return Export(ForRun<v1::ExportRunRequest>(run_id), sink);
}

absl::Status RemoteStore::SalvageRun(const std::string& run_id, const SnapshotSink& sink) {
  auto request = ForRun<v1::ExportRunRequest>(run_id);
  request.set_salvage(true);
  return Export(request, sink);
}

absl::Status RemoteStore::Export(const v1::ExportRunRequest& request, const SnapshotSink& sink) {
  const auto stub = client_.NewStub();
  CallContext context(client_.peer(), kSnapshotTimeout, client_.stop());
  const auto reader = stub->ExportRun(context.get(), request);
  return ReadStream(client_.peer(), context, *reader,
                    [&](const v1::ExportRunResponse& response) { return sink(response.piece()); });
}

absl::Status RemoteStore::ImportRun(const std::string& run_id, const SnapshotSource& source) {
  const auto stub = client_.NewStub();
  CallContext context(client_.peer(), kSnapshotTimeout, client_.stop());
  v1::ImportRunResponse response;
  const auto writer = stub->ImportRun(context.get(), &response);
  return WriteStream(client_.peer(), context, *writer, [&](const auto& send) {
    AGON_RETURN_IF_ERROR(send(ForRun<v1::ImportRunRequest>(run_id)));
    return source([&](const v1::SnapshotPiece& piece) {
      v1::ImportRunRequest request;
      *request.mutable_piece() = piece;
      return send(request);
    });
  });
}

}  // namespace agon
