#include "store/store_service.h"

#include "rpc/server.h"

namespace agon {
namespace {

using Context = grpc::ServerContext;

class StoreService final : public v1::ReplayStoreService::Service {
 public:
  explicit StoreService(Store& store) : store_(store) {}

  grpc::Status CreateRun(Context* /*context*/, const v1::CreateRunRequest* request,
                         v1::CreateRunResponse* response) override {
    return Respond(response, [&] { return store_.CreateRun(*request); });
  }

  grpc::Status UpdateRun(Context* /*context*/, const v1::UpdateRunRequest* request,
                         v1::UpdateRunResponse* response) override {
    return Respond(response, [&] { return store_.UpdateRun(*request); });
  }

  grpc::Status GetRun(Context* /*context*/, const v1::GetRunRequest* request,
                      v1::GetRunResponse* response) override {
    return Respond(response, [&] { return store_.GetRun(request->run_id()); });
  }

  grpc::Status ListRuns(Context* /*context*/, const v1::ListRunsRequest* /*request*/,
                        v1::ListRunsResponse* response) override {
    return Respond(response, [&] { return store_.ListRuns(); });
  }

  grpc::Status DeleteRun(Context* /*context*/, const v1::DeleteRunRequest* request,
                         v1::DeleteRunResponse* response) override {
    return Respond(response, [&] { return store_.DeleteRun(request->run_id()); });
  }

  grpc::Status CommitStage(Context* /*context*/, const v1::CommitStageRequest* request,
                           v1::CommitStageResponse* response) override {
    return Respond(response, [&] { return store_.CommitStage(*request); });
  }

  grpc::Status CommitResult(Context* /*context*/, const v1::CommitResultRequest* request,
                            v1::CommitResultResponse* response) override {
    return Respond(response, [&] { return store_.CommitResult(*request); });
  }

  grpc::Status GetResults(Context* /*context*/, const v1::GetResultsRequest* request,
                          v1::GetResultsResponse* response) override {
    return Respond(response, [&] { return store_.GetResults(*request); });
  }

  grpc::Status ListGames(Context* /*context*/, const v1::ListGamesRequest* request,
                         v1::ListGamesResponse* response) override {
    return Respond(response, [&] { return store_.ListGames(*request); });
  }

  grpc::Status PruneRun(Context* /*context*/, const v1::PruneRunRequest* request,
                        v1::PruneRunResponse* response) override {
    return Respond(response, [&] { return store_.PruneRun(request->run_id()); });
  }

  grpc::Status CheckRun(Context* /*context*/, const v1::CheckRunRequest* request,
                        v1::CheckRunResponse* response) override {
    return Respond(response, [&] { return store_.CheckRun(request->run_id()); });
  }

  grpc::Status WriteArtifact(Context* context, grpc::ServerReader<v1::WriteArtifactRequest>* reader,
                             v1::WriteArtifactResponse* /*response*/) override {
    v1::WriteArtifactRequest first;
    reader->Read(&first);
    const auto source = [&](const ChunkSink& sink) {
      AGON_RETURN_IF_ERROR(sink(first.chunk()));
      for (v1::WriteArtifactRequest next; reader->Read(&next);) {
        AGON_RETURN_IF_ERROR(sink(next.chunk()));
      }
      return context->IsCancelled() ? Gone() : absl::OkStatus();
    };
    return ToGrpc(CatchExceptions(
        [&] { return store_.WriteArtifact(first.run_id(), first.hash(), source); }));
  }

  grpc::Status Read(Context* /*context*/, const v1::ReadRequest* request,
                    grpc::ServerWriter<v1::ReadResponse>* writer) override {
    v1::ReadResponse response;
    const auto sink = [&](std::string_view chunk) {
      response.set_chunk(chunk);
      return writer->Write(response) ? absl::OkStatus() : Gone();
    };
    return ToGrpc(CatchExceptions([&] { return store_.Read(*request, sink); }));
  }

  grpc::Status ExportRun(Context* /*context*/, const v1::ExportRunRequest* request,
                         grpc::ServerWriter<v1::ExportRunResponse>* writer) override {
    v1::ExportRunResponse response;
    const auto sink = [&](const v1::SnapshotPiece& piece) {
      *response.mutable_piece() = piece;
      return writer->Write(response) ? absl::OkStatus() : Gone();
    };
    return ToGrpc(CatchExceptions([&] {
      return request->salvage() ? store_.SalvageRun(request->run_id(), sink)
                                : store_.ExportRun(request->run_id(), sink);
    }));
  }

  grpc::Status ImportRun(Context* context, grpc::ServerReader<v1::ImportRunRequest>* reader,
                         v1::ImportRunResponse* /*response*/) override {
    v1::ImportRunRequest first;
    reader->Read(&first);
    const auto source = [&](const SnapshotSink& sink) {
      for (v1::ImportRunRequest next; reader->Read(&next);)
        AGON_RETURN_IF_ERROR(sink(next.piece()));
      return context->IsCancelled() ? Gone() : absl::OkStatus();
    };
    return ToGrpc(CatchExceptions([&] { return store_.ImportRun(first.run_id(), source); }));
  }

 private:
  static absl::Status Gone() { return absl::CancelledError("the client has gone"); }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStoreService(Store& store) {
  return std::make_unique<StoreService>(store);
}

}  // namespace agon
