#include "store/local_store.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "base/stop.h"
#include "base/text.h"
#include "spdlog/spdlog.h"
#include "store/open_runs.h"

namespace agon {
namespace {

constexpr absl::Duration kWaitForReaders = absl::Seconds(3);
// Two of RocksDB's write buffers.
constexpr uint64_t kLargestReserve = 32 << 20;

// Of the memory, one part in this many holds artifacts.
constexpr size_t kCacheShare = 8;

// For a call that only reports success.
template <typename Response>
absl::StatusOr<Response> Acknowledge(const absl::Status& status) {
  if (!status.ok()) return status;
  return Response();
}

void WarnOfUpkeep(const absl::Status& status) {
  if (!status.ok()) spdlog::warn("upkeep failed: {}", status.message());
}

}  // namespace

uint64_t FreeBytes(const Path& directory) {
  std::error_code error;  // On failure the answer is the largest number.
  return std::filesystem::space(directory, error).available;
}

template <typename Use>
auto LocalStore::With(const std::string& run_id, const Use& use, bool recheck) {
  using Result = std::invoke_result_t<Use, RunStore&>;
  if (const absl::StatusOr<Path> served = Directory(run_id); !served.ok())
    return Result(served.status());
  const absl::StatusOr<std::shared_ptr<RunStore>> run = runs_->Open(run_id, recheck);
  return run.ok() ? (*run)->folder().Reveal(use(**run)) : Result(run.status());
}

LocalStore::LocalStore(Options options)
    : options_(std::move(options)),
      scratch_(options_.data_dir / kScratchFolder),
      runs_(std::make_unique<OpenRuns>(OpenRuns::Options{
          .data_dir = options_.data_dir,
          .mode = options_.read_only ? OpenMode::kRead : OpenMode::kWrite,
          .memory_bytes = options_.memory_bytes,
          .env = options_.env,
          .adopts_replacements = options_.only_run.empty(),
          .has_room =
              [this] { return options_.free_bytes(options_.data_dir) >= ReserveBytes() / 2; }})),
      cache_(options_.memory_bytes / kCacheShare) {}

LocalStore::~LocalStore() = default;

absl::StatusOr<v1::CreateRunResponse> LocalStore::CreateRun(const v1::CreateRunRequest& request) {
  return Acknowledge<v1::CreateRunResponse>(AddRun(request.run_id(), [&](const Path& draft) {
    return RunStore::Create(draft, request, ArtifactFolder(scratch_), runs_->resources());
  }));
}

absl::StatusOr<v1::UpdateRunResponse> LocalStore::UpdateRun(const v1::UpdateRunRequest& request) {
  DrawOnReserve();
  return Acknowledge<v1::UpdateRunResponse>(
      With(request.run_id(), [&](RunStore& run) { return run.Update(request); }, /*recheck=*/true));
}

absl::StatusOr<v1::GetRunResponse> LocalStore::GetRun(const std::string& run_id) {
  return With(run_id, [&](RunStore& run) -> absl::StatusOr<v1::GetRunResponse> {
    v1::GetRunResponse response = run.Get();
    if (!options_.read_only) response.set_blocked(CheckRoom().message());
    return response;
  });
}

absl::StatusOr<v1::ListRunsResponse> LocalStore::ListRuns() {
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> ids, ListRunIds(options_.data_dir));
  v1::ListRunsResponse response;
  for (const std::string& run_id : ids) {
    if (!Directory(run_id).ok()) continue;
    v1::ListRunsResponse::Entry& entry = *response.add_runs();
    entry.set_run_id(run_id);
    const absl::StatusOr<v1::RunState> state = runs_->StateOf(run_id);
    entry.set_state(state.value_or(v1::RUN_STATE_UNSPECIFIED));
    entry.set_error(ToUtf8(state.status().message()));
  }
  return response;
}

// A damaged run can be deleted too.
absl::StatusOr<v1::DeleteRunResponse> LocalStore::DeleteRun(const std::string& run_id) {
  AGON_RETURN_IF_ERROR(CheckWritable());
  AGON_ASSIGN_OR_RETURN(const Path directory, Directory(run_id));
  DrawOnReserve();
  if (absl::Status status = runs_->Open(run_id).status();
      absl::IsNotFound(status) || absl::IsUnavailable(status) || absl::IsPermissionDenied(status)) {
    return status;
  }
  if (std::filesystem::is_symlink(directory)) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory.string(), " is a link; remove it, or the run at ",
                     std::filesystem::canonical(directory).string()));
  }
  AGON_ASSIGN_OR_RETURN(const auto doomed, Draft::Begin(scratch_));
  absl::Status moved = runs_->MoveAway(run_id, doomed->path());
  for (const absl::Time end = SteadyNow() + kWaitForReaders;
       absl::IsAborted(moved) && SteadyNow() < end;) {
    absl::SleepFor(absl::Milliseconds(10));
    moved = runs_->MoveAway(run_id, doomed->path());
  }
  AGON_RETURN_IF_ERROR(moved);
  return Acknowledge<v1::DeleteRunResponse>(RemoveAll(doomed->path()));
}

absl::StatusOr<v1::CommitStageResponse> LocalStore::CommitStage(
    const v1::CommitStageRequest& request) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  return Acknowledge<v1::CommitStageResponse>(
      With(request.run_id(), [&](RunStore& run) { return run.CommitStage(request); }));
}

absl::StatusOr<v1::CommitResultResponse> LocalStore::CommitResult(
    const v1::CommitResultRequest& request) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  return With(request.task().run_id(), [&](RunStore& run) { return run.CommitResult(request); });
}

absl::StatusOr<v1::GetResultsResponse> LocalStore::GetResults(
    const v1::GetResultsRequest& request) {
  return With(request.run_id(), [&](RunStore& run) { return run.GetResults(request); });
}

absl::StatusOr<v1::ListGamesResponse> LocalStore::ListGames(const v1::ListGamesRequest& request) {
  return With(request.run_id(), [&](RunStore& run) { return run.ListGames(request); });
}

absl::StatusOr<v1::PruneRunResponse> LocalStore::PruneRun(const std::string& run_id) {
  DrawOnReserve();
  AGON_ASSIGN_OR_RETURN(const int64_t games,
                        With(run_id, [](RunStore& run) { return run.Prune(/*share=*/1); }));
  v1::PruneRunResponse response;
  response.set_games(games);
  return response;
}

absl::StatusOr<v1::CheckRunResponse> LocalStore::CheckRun(const std::string& run_id) {
  return With(run_id,
              [](RunStore& run) { return absl::StatusOr<v1::CheckRunResponse>(run.Check()); });
}

absl::Status LocalStore::WriteArtifact(const std::string& run_id, const std::string& hash,
                                       const ChunkSource& source) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  if (run_id.empty()) {
    AGON_RETURN_IF_ERROR(CreateDirectories(scratch_));
    return ArtifactFolder(scratch_).Write(hash, source);
  }
  return With(run_id, [&](RunStore& run) { return run.WriteArtifact(hash, source); });
}

absl::Status LocalStore::Read(const v1::ReadRequest& request, const ChunkSink& sink) {
  if (request.run_id().empty()) return ArtifactFolder(scratch_).Read(request.artifact(), sink);
  return With(request.run_id(), [&](RunStore& run) {
    return request.has_view() ? run.Read(request, sink) : ReadArtifact(run, request, sink);
  });
}

// Every worker reads each model. So one that is read again is kept, and those who ask for it
// meanwhile wait for that one read. A file that has changed or gone is not served from memory.
absl::Status LocalStore::ReadArtifact(const RunStore& run, const v1::ReadRequest& request,
                                      const ChunkSink& sink) {
  constexpr size_t kPieceBytes = 1 << 20;
  const std::optional<ArtifactFolder::Stamp> stamp = run.artifacts().StampOf(request.artifact());
  if (!stamp || stamp->bytes > options_.memory_bytes / kCacheShare ||
      !cache_.Note(stamp->identity)) {
    return run.Read(request, sink);
  }
  const auto read_whole = [&]() -> absl::StatusOr<std::string> {
    std::string content;
    content.reserve(stamp->bytes);
    AGON_RETURN_IF_ERROR(run.Read(request, [&](std::string_view piece) {
      content.append(piece);
      return absl::OkStatus();
    }));
    return content;
  };
  AGON_ASSIGN_OR_RETURN(const auto content, cache_.Get(stamp->identity, read_whole));
  for (size_t sent = 0; sent < content->size(); sent += kPieceBytes) {
    AGON_RETURN_IF_ERROR(sink(std::string_view(*content).substr(sent, kPieceBytes)));
  }
  return absl::OkStatus();
}

absl::Status LocalStore::ExportRun(const std::string& run_id, const SnapshotSink& sink) {
  return With(run_id, [&](RunStore& run) { return run.Export(sink); });
}

absl::Status LocalStore::SalvageRun(const std::string& run_id, const SnapshotSink& sink) {
  return With(run_id, [&](RunStore& run) { return run.Salvage(sink); });
}

absl::Status LocalStore::ImportRun(const std::string& run_id, const SnapshotSource& source) {
  const auto while_there_is_room = [&](const SnapshotSink& sink) {
    return source([&](const v1::SnapshotPiece& piece) {
      AGON_RETURN_IF_ERROR(CheckRoom());
      return sink(piece);
    });
  };
  return AddRun(run_id, [&](const Path& draft) {
    return RunStore::Import(draft, while_there_is_room, runs_->resources());
  });
}

void LocalStore::Maintain(absl::Time now) {
  if (options_.read_only) return;
  for (const auto& run : runs_->Tidy(now)) WarnOfUpkeep(run->folder().Reveal(run->Maintain(now)));
  WarnOfUpkeep(SweepScratch(scratch_));
  KeepReserve();
}

absl::StatusOr<Path> LocalStore::Directory(const std::string& run_id) const {
  AGON_RETURN_IF_ERROR(CheckRunId(run_id));
  if (!options_.only_run.empty() && run_id != options_.only_run) {
    return absl::NotFoundError("these daemons serve only run " + options_.only_run);
  }
  return options_.data_dir / run_id;
}

// The run is built aside and renamed into place, so a directory with its name is a whole run.
absl::Status LocalStore::AddRun(const std::string& run_id,
                                const std::function<absl::Status(const Path&)>& fill) const {
  AGON_RETURN_IF_ERROR(CheckWritable());
  AGON_ASSIGN_OR_RETURN(const Path directory, Directory(run_id));
  SweepScratch(scratch_).IgnoreError();  // What it leaves is not in the way.
  AGON_RETURN_IF_ERROR(CheckVacant(directory));
  AGON_RETURN_IF_ERROR(CheckRoom());
  AGON_ASSIGN_OR_RETURN(const auto draft, Draft::Begin(scratch_));
  AGON_RETURN_IF_ERROR(fill(draft->path()));
  if (absl::Status status = Rename(draft->path(), directory); !status.ok()) {
    AGON_RETURN_IF_ERROR(CheckVacant(directory));
    return status;
  }
  return SyncDirectory(options_.data_dir);
}

absl::Status LocalStore::CheckWritable() const {
  return options_.read_only ? absl::FailedPreconditionError("the store is open for reading only")
                            : absl::OkStatus();
}

absl::Status LocalStore::CheckRoom() const {
  AGON_RETURN_IF_ERROR(CheckWritable());
  const uint64_t free = options_.free_bytes(options_.data_dir);
  if (free >= options_.min_free_bytes ||
      (free + ReserveBytes() >= options_.min_free_bytes && Exists(Reserve()))) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(absl::StrCat("the disk is full: under ",
                                             options_.min_free_bytes >> 20, " MiB are free at ",
                                             options_.data_dir.string()));
}

uint64_t LocalStore::ReserveBytes() const {
  return std::min(options_.min_free_bytes / 2, kLargestReserve);
}

void LocalStore::KeepReserve() const {
  if (Exists(Reserve()) || !CheckRoom().ok()) return;
  const absl::StatusOr<File> file = File::Open(Reserve(), O_WRONLY | O_CREAT | O_EXCL);
  if (file.ok() && posix_fallocate(file->fd(), 0, static_cast<off_t>(ReserveBytes())) != 0) {
    RemoveAll(Reserve()).IgnoreError();
  }
}

void LocalStore::DrawOnReserve() const {
  if (!options_.read_only && !CheckRoom().ok()) RemoveAll(Reserve()).IgnoreError();
}

}  // namespace agon
