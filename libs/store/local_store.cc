#include "store/local_store.h"

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "base/random.h"
#include "base/stop.h"
#include "spdlog/spdlog.h"
#include "store/run_store.h"

namespace agon {
namespace {

constexpr absl::Duration kIdleBeforeClosing = absl::Minutes(1);
constexpr absl::Duration kWaitForReaders = absl::Seconds(3);
constexpr std::chrono::hours kScratchLifetime{1};

// For a call that only reports success.
template <typename Response>
absl::StatusOr<Response> Acknowledge(const absl::Status& status) {
  if (!status.ok()) return status;
  return Response();
}

// Removes uploads that no run claimed, and what a crash left of a run being created or deleted.
void SweepScratch(const Path& scratch) {
  for (const Path& path : ListDirectory(scratch)) {
    std::error_code error;
    const auto written = std::filesystem::last_write_time(path, error);
    if (!error && written + kScratchLifetime < std::chrono::file_clock::now()) {
      RemoveAll(path).IgnoreError();
    }
  }
}

}  // namespace

uint64_t FreeBytes(const Path& directory) {
  std::error_code error;  // On failure the answer is the largest number.
  return std::filesystem::space(directory, error).available;
}

bool IsRunDirectory(const Path& directory) {
  return Exists(directory / kStoreFormatFile) ||
         (Exists(directory / "store/CURRENT") && Exists(directory / "artifacts"));
}

LocalStore::LocalStore(Options options)
    : options_(std::move(options)),
      scratch_(options_.data_dir / kScratchFolder),
      budget_(std::make_unique<MemoryBudget>(options_.memory_bytes)) {}

LocalStore::~LocalStore() = default;

absl::StatusOr<v1::CreateRunResponse> LocalStore::CreateRun(const v1::CreateRunRequest& request) {
  return Acknowledge<v1::CreateRunResponse>(AddRun(request.run_id(), [&](const Path& draft) {
    return RunStore::Create(draft, request, ArtifactFolder(scratch_), *budget_);
  }));
}

absl::StatusOr<v1::UpdateRunResponse> LocalStore::UpdateRun(const v1::UpdateRunRequest& request) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.run_id()));
  return Acknowledge<v1::UpdateRunResponse>(run->Update(request));
}

absl::StatusOr<v1::GetRunResponse> LocalStore::GetRun(const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  v1::GetRunResponse response = run->Get();
  if (!options_.read_only) response.set_blocked(CheckRoom().message());
  return response;
}

absl::StatusOr<v1::ListRunsResponse> LocalStore::ListRuns() {
  v1::ListRunsResponse response;
  for (const Path& path : ListDirectory(options_.data_dir)) {
    const std::string run_id = path.filename();
    if (!Directory(run_id).ok() || !IsRunDirectory(path)) continue;
    v1::ListRunsResponse::Entry& entry = *response.add_runs();
    entry.set_run_id(run_id);
    const absl::StatusOr<v1::RunState> state = StateOf(run_id);
    entry.set_state(state.value_or(v1::RUN_STATE_UNSPECIFIED));
    entry.set_error(state.status().message());
  }
  return response;
}

// A damaged run can be deleted too.
absl::StatusOr<v1::DeleteRunResponse> LocalStore::DeleteRun(const std::string& run_id) {
  AGON_RETURN_IF_ERROR(CheckWritable());
  AGON_ASSIGN_OR_RETURN(const Path directory, Directory(run_id));
  if (absl::Status status = Open(run_id).status();
      absl::IsNotFound(status) || absl::IsUnavailable(status)) {
    return status;
  }
  if (std::filesystem::is_symlink(directory)) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory.string(), " is a link; remove it, or the run at ",
                     std::filesystem::canonical(directory).string()));
  }
  AGON_RETURN_IF_ERROR(CreateDirectories(scratch_));
  const Path doomed = scratch_ / UniqueId();
  // RocksDB works by path, so a database that stayed open would write into the next run of this id.
  const auto move_if_unused = [&] {
    const MutexLock lock(mutex_);
    if (const auto found = runs_.find(run_id);
        found != runs_.end() && found->second.run.use_count() > 1) {
      return absl::AbortedError(
          absl::StrCat("run ", run_id, " is being read, as by a pull; try again when that ends"));
    }
    runs_.erase(run_id);
    return Rename(directory, doomed);
  };
  absl::Status moved = move_if_unused();
  for (const absl::Time end = SteadyNow() + kWaitForReaders;
       absl::IsAborted(moved) && SteadyNow() < end;) {
    absl::SleepFor(absl::Milliseconds(10));
    moved = move_if_unused();
  }
  AGON_RETURN_IF_ERROR(moved);
  return Acknowledge<v1::DeleteRunResponse>(RemoveAll(doomed));
}

absl::StatusOr<v1::CommitStageResponse> LocalStore::CommitStage(
    const v1::CommitStageRequest& request) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.run_id()));
  return Acknowledge<v1::CommitStageResponse>(run->CommitStage(request));
}

absl::StatusOr<v1::CommitResultResponse> LocalStore::CommitResult(
    const v1::CommitResultRequest& request) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.task().run_id()));
  return run->CommitResult(request);
}

absl::StatusOr<v1::GetResultsResponse> LocalStore::GetResults(
    const v1::GetResultsRequest& request) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.run_id()));
  return run->GetResults(request);
}

absl::StatusOr<v1::ListGamesResponse> LocalStore::ListGames(const v1::ListGamesRequest& request) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.run_id()));
  return run->ListGames(request);
}

absl::StatusOr<v1::PruneRunResponse> LocalStore::PruneRun(const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  AGON_ASSIGN_OR_RETURN(const int64_t games, run->Prune(/*share=*/1));
  v1::PruneRunResponse response;
  response.set_games(games);
  return response;
}

absl::StatusOr<v1::CheckRunResponse> LocalStore::CheckRun(const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  return run->Check();
}

absl::Status LocalStore::WriteArtifact(const std::string& run_id, const std::string& hash,
                                       const ChunkSource& source) {
  AGON_RETURN_IF_ERROR(CheckRoom());
  if (run_id.empty()) {
    AGON_RETURN_IF_ERROR(CreateDirectories(scratch_));
    return ArtifactFolder(scratch_).Write(hash, source);
  }
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  return run->WriteArtifact(hash, source);
}

absl::Status LocalStore::Read(const v1::ReadRequest& request, const ChunkSink& sink) {
  if (request.run_id().empty()) return ArtifactFolder(scratch_).Read(request.artifact(), sink);
  AGON_ASSIGN_OR_RETURN(const auto run, Open(request.run_id()));
  return run->Read(request, sink);
}

absl::Status LocalStore::ExportRun(const std::string& run_id, const SnapshotSink& sink) {
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  return run->Export(sink);
}

absl::Status LocalStore::ImportRun(const std::string& run_id, const SnapshotSource& source) {
  return AddRun(run_id, [&](const Path& draft) {
    const auto watched = [&](const SnapshotSink& sink) {
      return source([&](const v1::SnapshotPiece& piece) {
        std::error_code ignored;  // A draft that is growing must not be swept.
        std::filesystem::last_write_time(draft, std::chrono::file_clock::now(), ignored);
        AGON_RETURN_IF_ERROR(CheckRoom());
        return sink(piece);
      });
    };
    return RunStore::Import(draft, watched, *budget_);
  });
}

void LocalStore::Maintain(absl::Time now) {
  if (options_.read_only) return;
  std::vector<std::shared_ptr<RunStore>> open;
  {
    const MutexLock lock(mutex_);
    for (auto& [run_id, entry] : runs_) {
      if (entry.run.use_count() == 1 && now - entry.last_used > kIdleBeforeClosing &&
          entry.run->state() != v1::RUN_STATE_RUNNING) {
        entry.state_when_closed = entry.run->state();
        entry.run.reset();
      }
      if (entry.run) open.push_back(entry.run);
    }
  }
  for (const auto& run : open) {
    if (const absl::Status status = run->Maintain(now); !status.ok()) {
      spdlog::warn("upkeep failed: {}", status.message());
    }
  }
  SweepScratch(scratch_);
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
  AGON_ASSIGN_OR_RETURN(const Path directory, Directory(run_id));
  const auto is_taken = [&] {
    std::error_code error;
    return Exists(directory) &&
           !(std::filesystem::is_directory(std::filesystem::symlink_status(directory, error)) &&
             std::filesystem::is_empty(directory, error));
  };
  absl::Status taken = absl::AlreadyExistsError(
      absl::StrCat("run ", run_id, " exists already; resume it, remove it or choose another id"));
  if (is_taken()) return taken;
  AGON_RETURN_IF_ERROR(CheckRoom());
  const Path draft = scratch_ / UniqueId();
  const absl::Cleanup remove_draft = [&] { RemoveAll(draft).IgnoreError(); };
  AGON_RETURN_IF_ERROR(fill(draft));
  if (const absl::Status status = Rename(draft, directory); !status.ok()) {
    return is_taken() ? taken : status;
  }
  return SyncDirectory(options_.data_dir);
}

absl::Status LocalStore::CheckWritable() const {
  return options_.read_only ? absl::FailedPreconditionError("the store is open for reading only")
                            : absl::OkStatus();
}

absl::Status LocalStore::CheckRoom() const {
  AGON_RETURN_IF_ERROR(CheckWritable());
  if (options_.free_bytes(options_.data_dir) >= options_.min_free_bytes) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the disk is full: under ",
                                             options_.min_free_bytes >> 20, " MiB are free at ",
                                             options_.data_dir.string()));
}

absl::StatusOr<std::shared_ptr<RunStore>> LocalStore::Open(const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const Path directory, Directory(run_id));
  const MutexLock lock(mutex_);
  if (const auto found = runs_.find(run_id); found != runs_.end() && found->second.run) {
    Entry& entry = found->second;
    entry.last_used = SteadyNow();
    // A run that met a full disk is reopened once there is room and nothing is using it.
    if (entry.run->writable() || entry.run.use_count() > 1 || !CheckRoom().ok()) return entry.run;
  }
  runs_.erase(run_id);
  if (!IsRunDirectory(directory)) {
    return absl::NotFoundError(
        absl::StrCat("there is no run ", run_id, " in ", options_.data_dir.string()));
  }
  auto run =
      RunStore::Open(directory, options_.read_only ? OpenMode::kRead : OpenMode::kWrite, *budget_);
  if (absl::IsUnavailable(run.status()) &&
      options_.free_bytes(directory) < options_.min_free_bytes) {
    run = RunStore::Open(directory, OpenMode::kRead, *budget_);
  }
  if (run.ok()) runs_[run_id] = {.run = *run, .last_used = SteadyNow()};
  return run;
}

absl::StatusOr<v1::RunState> LocalStore::StateOf(const std::string& run_id) {
  {
    const MutexLock lock(mutex_);
    if (const auto found = runs_.find(run_id); found != runs_.end()) {
      return found->second.run ? found->second.run->state() : found->second.state_when_closed;
    }
  }
  AGON_ASSIGN_OR_RETURN(const auto run, Open(run_id));
  return run->state();
}

}  // namespace agon
