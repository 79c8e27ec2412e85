#include "schedule/task_handler.h"

#include "base/retry.h"
#include "base/stop.h"
#include "store/artifact_cache.h"
#include "store/store.h"

namespace agon {
namespace {

// Leaves room in a gRPC message.
constexpr size_t kMaxCommitBytes = 60 << 20;

}  // namespace

absl::StatusOr<std::string> TaskContext::Download(const std::string& artifact) const {
  const auto download = [&]() -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> content;
    AGON_RETURN_IF_ERROR(RetryTransient(stop_, [&] {
      content = store_.Download(id().run_id(), artifact);
      return content.status();
    }));
    return content;
  };
  if (cache_ == nullptr) return download();
  AGON_ASSIGN_OR_RETURN(const auto content, cache_->Get(artifact, download));
  return *content;
}

absl::Status TaskContext::ReadGames(
    int64_t first, int64_t end,
    const std::function<absl::Status(const v1::GameRecord&)>& visit) const {
  v1::ListGamesRequest request;
  request.set_run_id(id().run_id());
  request.set_trial(id().trial());
  request.set_end_id(end);
  request.set_with_lost(true);
  int64_t next = first;
  const auto missing = [&] {
    return absl::DataLossError(absl::StrCat("game ", next, " is missing from the store"));
  };
  AGON_RETURN_IF_ERROR(RetryTransient(stop_, [&] {
    request.set_first_id(next);
    return store_.ForEachGame(request, [&](const v1::GameRecord& game) {
      if (game.id() != next) return missing();
      ++next;
      return visit(game);
    });
  }));
  return next < end ? missing() : absl::OkStatus();
}

absl::Status CommitOutput(Store& store, const v1::TaskId& task, TaskOutput output,
                          v1::TaskResult result, const std::stop_token& stop) {
  v1::CommitResultRequest request;
  *request.mutable_task() = task;
  result.set_payload(std::move(output.payload));
  for (const auto& [hash, content] : output.artifacts) result.add_artifacts(hash);
  *request.mutable_result() = std::move(result);
  for (v1::GameRecord& game : output.games) *request.add_games() = std::move(game);
  if (const size_t bytes = request.ByteSizeLong(); bytes > kMaxCommitBytes) {
    return absl::OutOfRangeError(absl::StrCat("the result has ", bytes,
                                              " bytes, over the limit of ", kMaxCommitBytes,
                                              "; configure smaller tasks"));
  }
  return RetryTransient(stop, [&] {
    const absl::Time start = SteadyNow();
    for (const auto& [hash, content] : output.artifacts) {
      AGON_RETURN_IF_ERROR(store.Upload(task.run_id(), content).status());
    }
    request.mutable_result()->set_upload_seconds(absl::ToDoubleSeconds(SteadyNow() - start));
    absl::Status status = store.CommitResult(request).status();
    // An upload was collected before its commit, as when the store restarts between the two.
    if (absl::IsFailedPrecondition(status) && !output.artifacts.empty()) {
      return absl::UnavailableError(status.message());
    }
    return status;
  });
}

}  // namespace agon
