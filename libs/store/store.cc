#include "store/store.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/sha256.h"
#include "base/text.h"

namespace agon {
namespace {

absl::StatusOr<std::string> ReadWhole(Store& store, const v1::ReadRequest& request) {
  std::string content;
  AGON_RETURN_IF_ERROR(store.Read(request, [&](std::string_view chunk) {
    content.append(chunk);
    return absl::OkStatus();
  }));
  return content;
}

}  // namespace

absl::StatusOr<std::string> Store::Upload(const std::string& run_id, std::string_view content) {
  std::string hash = Sha256::Of(content);
  AGON_RETURN_IF_ERROR(
      WriteArtifact(run_id, hash, [&](const ChunkSink& sink) { return sink(content); }));
  return hash;
}

absl::StatusOr<std::string> Store::Download(const std::string& run_id, const std::string& hash) {
  v1::ReadRequest request;
  request.set_run_id(run_id);
  request.set_artifact(hash);
  AGON_ASSIGN_OR_RETURN(std::string content, ReadWhole(*this, request));
  if (Sha256::Of(content) != hash) {
    return absl::DataLossError(absl::StrCat("artifact ", hash, " was damaged in transit"));
  }
  return content;
}

absl::StatusOr<std::string> Store::ReadView(const std::string& run_id, const std::string& path) {
  v1::ReadRequest request;
  request.set_run_id(run_id);
  request.set_view(path);
  return ReadWhole(*this, request);
}

absl::Status Store::ForEachGame(v1::ListGamesRequest request,
                                const std::function<absl::Status(const v1::GameRecord&)>& visit) {
  while (true) {
    AGON_ASSIGN_OR_RETURN(const v1::ListGamesResponse page, ListGames(request));
    for (const v1::GameRecord& game : page.games()) AGON_RETURN_IF_ERROR(visit(game));
    if (!page.has_next_id()) return absl::OkStatus();
    request.set_first_id(page.next_id());
  }
}

absl::Status CheckRunId(std::string_view run_id) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (run_id.empty() || run_id.size() > 64 || run_id[0] == '.' ||
      !std::ranges::all_of(run_id, allowed)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(run_id),
                     " is not a run id: use 1 to 64 of A-Z a-z 0-9 . _ - and no dot at the start"));
  }
  return absl::OkStatus();
}

std::vector<std::string> InputsOf(const v1::RunRecord& run) {
  std::vector<std::string> hashes = {run.initial_model(), run.packed_files()};
  std::erase(hashes, "");
  return hashes;
}

v1::ViewStep AppendView(const std::string& path, const std::string& content) {
  v1::ViewStep step;
  step.set_path(path);
  step.set_append(content);
  return step;
}

v1::ViewStep ReplaceView(const std::string& path, const std::string& content) {
  v1::ViewStep step;
  step.set_path(path);
  step.set_replace(content);
  return step;
}

v1::ViewStep LinkView(const std::string& path, const std::string& artifact) {
  v1::ViewStep step;
  step.set_path(path);
  step.set_link(artifact);
  return step;
}

v1::ViewStep RemoveView(const std::string& path) {
  v1::ViewStep step;
  step.set_path(path);
  step.set_remove(true);
  return step;
}

}  // namespace agon
