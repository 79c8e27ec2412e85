#include "store/run_store.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/stop.h"
#include "base/text.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

using Verdict = v1::CommitResultResponse;

constexpr const char* kTrialPrefix = "trial/";

std::string ResultPrefix(int trial) { return "result/" + KeyNumber(trial); }
std::string EarlyPrefix(int trial) { return "early/" + KeyNumber(trial); }

absl::Status CheckFormat(const Path& directory) {
  const Path file = directory / kStoreFormatFile;
  const absl::StatusOr<std::string> text = ReadFile(file, 64);
  int version = 0;
  if (absl::IsNotFound(text.status()) || absl::IsInvalidArgument(text.status()))
    return absl::DataLossError(text.status().message());
  AGON_RETURN_IF_ERROR(text.status());
  if (!absl::SimpleAtoi(*text, &version) || version < 1) {
    return absl::DataLossError(file.string() + " is damaged: it should hold a version number");
  }
  if (version > kStoreFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory.string(), " has store format version ", version,
                     ", newer than this build's ", kStoreFormatVersion, "; upgrade Agon"));
  }
  return absl::OkStatus();
}

// A scan's answer after a step with this status.
absl::StatusOr<bool> GoOn(const absl::Status& status) {
  if (!status.ok()) return status;
  return true;
}

bool HasWorkLeft(v1::RunState state) {
  return state != v1::RUN_STATE_FINISHED && state != v1::RUN_STATE_CANCELLED;
}

absl::Status Contradiction(const PinnedFolder& folder, int64_t trial) {
  return absl::DataLossError(absl::StrCat((folder.path() / "store").string(), " is damaged: trial ",
                                          trial, " contradicts itself"));
}

absl::Status Conflict() { return absl::AbortedError("the run has changed since it was read"); }

}  // namespace

absl::Status RunStore::Create(const Path& directory, const v1::CreateRunRequest& request,
                              const ArtifactFolder& uploads, const DatabaseResources& resources) {
  AGON_ASSIGN_OR_RETURN(const auto db, Prepare(directory, resources));
  const ArtifactFolder artifacts(directory / "artifacts");
  for (const std::string& hash : InputsOf(request.run())) {
    AGON_RETURN_IF_ERROR(
        artifacts.Write(hash, [&](const ChunkSink& sink) { return uploads.Read(hash, sink); }));
  }
  WriteBatch batch;
  batch.Put(kRunKey, request.run().SerializeAsString());
  AGON_ASSIGN_OR_RETURN(const PinnedFolder folder, PinnedFolder::Pin(directory));
  return ViewTable(folder, *db, artifacts).Commit(request.views(), batch);
}

absl::StatusOr<std::unique_ptr<Database>> RunStore::Prepare(const Path& directory,
                                                            const DatabaseResources& resources) {
  AGON_RETURN_IF_ERROR(CreateDirectories(directory / "artifacts"));
  AGON_ASSIGN_OR_RETURN(auto db, Database::Open(directory / "store", OpenMode::kCreate, resources));
  AGON_ASSIGN_OR_RETURN(const File format,
                        File::Open(directory / kStoreFormatFile, O_WRONLY | O_CREAT));
  AGON_RETURN_IF_ERROR(format.Write(absl::StrCat(kStoreFormatVersion, "\n")));
  AGON_RETURN_IF_ERROR(format.Sync());
  AGON_RETURN_IF_ERROR(SyncDirectory(directory / "store"));
  AGON_RETURN_IF_ERROR(SyncDirectory(directory));
  return db;
}

absl::StatusOr<std::shared_ptr<RunStore>> RunStore::Open(const Path& directory, OpenMode mode,
                                                         const DatabaseResources& resources) {
  AGON_RETURN_IF_ERROR(CheckFormat(directory));
  AGON_ASSIGN_OR_RETURN(PinnedFolder folder, PinnedFolder::Pin(directory));
  AGON_ASSIGN_OR_RETURN(auto db,
                        folder.Reveal(Database::Open(folder.path() / "store", mode, resources)));
  auto store = std::make_shared<RunStore>(std::move(folder), std::move(db));
  const PinnedFolder& pinned = store->folder_;
  const MutexLock lock(store->mutex_);
  AGON_RETURN_IF_ERROR(pinned.Reveal(store->Load()));
  if (store->writable()) {
    // An archive may have dropped an empty folder.
    AGON_RETURN_IF_ERROR(pinned.Reveal(CreateDirectories(pinned.path() / "artifacts")));
    AGON_RETURN_IF_ERROR(pinned.Reveal(store->artifacts_.RemovePartialFiles()));
    if (const absl::Status status = store->views_.Repair(); !status.ok()) {
      spdlog::warn("a view is out of date: {}", pinned.Reveal(status.message()));
    }
  }
  return store;
}

RunStore::RunStore(PinnedFolder folder, std::unique_ptr<Database> db)
    : folder_(std::move(folder)),
      db_(std::move(db)),
      artifacts_(folder_.path() / "artifacts"),
      games_(*db_),
      views_(folder_, *db_, artifacts_) {}

// RocksDB deletes the files that it does not know when it closes.
RunStore::~RunStore() {
  if (db_->WasReplaced()) folder_.CutOff();
}

bool RunStore::IsInPlace() const {
  if (db_->WasReplaced()) folder_.CutOff();
  return !folder_.HasMoved();
}

v1::RunState RunStore::state() const {
  const MutexLock lock(mutex_);
  return damaged() && HasWorkLeft(run_.state()) ? v1::RUN_STATE_FAILED : run_.state();
}

v1::GetRunResponse RunStore::Get() const {
  const MutexLock lock(mutex_);
  v1::GetRunResponse response;
  *response.mutable_run() = run_;
  for (const auto& [index, trial] : trials_) {
    v1::StoredTrial& stored = *response.add_trials();
    *stored.mutable_record() = trial.record;
    stored.set_first_game(trial.first_game);
    for (const auto& [task, result] : trial.results) stored.add_done(task);
    for (const auto& [task, result] : trial.early_results) stored.add_done_early(task);
  }
  if (damaged() && HasWorkLeft(run_.state())) {
    response.mutable_run()->set_state(v1::RUN_STATE_FAILED);
    response.mutable_run()->set_reason(DescribeDamage());
  } else if (damaged()) {
    response.add_warnings(DescribeDamage());
  }
  if (!cap_warning_.empty()) response.add_warnings(cap_warning_);
  return response;
}

absl::Status RunStore::Update(const v1::UpdateRunRequest& request) {
  AGON_RETURN_IF_ERROR(RequireWritable());
  const MutexLock lock(mutex_);
  if (request.run().uid() != run_.uid() || request.run().revision() != run_.revision() + 1) {
    return Conflict();
  }
  WriteBatch batch;
  batch.Put(kRunKey, request.run().SerializeAsString());
  AGON_RETURN_IF_ERROR(views_.Commit(request.views(), batch));
  run_ = request.run();
  changed_ = true;
  return absl::OkStatus();
}

absl::Status RunStore::CommitStage(const v1::CommitStageRequest& request) {
  AGON_RETURN_IF_ERROR(RequireWritable());
  const v1::TrialRecord& next = request.trial();
  if (next.index() < 0) return absl::InvalidArgumentError("a trial's index cannot be negative");
  const MutexLock lock(mutex_);
  const auto found = trials_.find(next.index());
  Trial trial = found == trials_.end() ? Trial() : found->second;
  if (request.run_uid() != run_.uid() || request.run_revision() != run_.revision() ||
      next.revision() != trial.record.revision() + 1) {
    return Conflict();
  }
  const bool closing = next.stage() != trial.record.stage();
  if (closing && (next.stage() != trial.record.stage() + 1 ||
                  std::ssize(trial.results) != trial.record.open_tasks_size())) {
    return absl::InvalidArgumentError("a stage opens only when the one before has all its results");
  }
  // A trial that has lost an artifact must still be able to record its failure.
  for (const std::string& hash : next.keep()) {
    if (std::ranges::find(trial.record.keep(), hash) != trial.record.keep().end()) continue;
    AGON_RETURN_IF_ERROR(artifacts_.Require(hash));
  }

  WriteBatch batch;
  const int index = next.index();
  if (closing) {
    for (const auto& [task, stored] : trial.results)
      batch.Delete(ResultPrefix(index) + KeyNumber(task));
    AGON_RETURN_IF_ERROR(DropChanged(index, EarlyPrefix(index), trial.record.early_tasks(),
                                     next.open_tasks(), trial.early_results, batch));
    trial.results = std::exchange(trial.early_results, {});
    for (const auto& [task, stored] : trial.results) {
      batch.Delete(EarlyPrefix(index) + KeyNumber(task));
      batch.Put(ResultPrefix(index) + KeyNumber(task), stored.SerializeAsString());
    }
  } else {
    AGON_RETURN_IF_ERROR(DropChanged(index, ResultPrefix(index), trial.record.open_tasks(),
                                     next.open_tasks(), trial.results, batch));
    AGON_RETURN_IF_ERROR(DropChanged(index, EarlyPrefix(index), trial.record.early_tasks(),
                                     next.early_tasks(), trial.early_results, batch));
  }
  batch.Put(TrialKey(next.index()), next.SerializeAsString());
  AGON_RETURN_IF_ERROR(views_.Commit(request.views(), batch));
  trial.record = next;
  trials_[next.index()] = std::move(trial);
  changed_ = true;
  return absl::OkStatus();
}

absl::Status RunStore::DropChanged(int trial, const std::string& prefix, const Digests& before,
                                   const Digests& now, Results& results, WriteBatch& batch) const {
  for (auto it = results.begin(); it != results.end();) {
    const auto& [task, stored] = *it;
    if (task < now.size() && now[task] == before[task]) {
      ++it;
      continue;
    }
    AGON_RETURN_IF_ERROR(
        games_.Remove(trial, stored.first_game(), stored.first_game() + stored.games(), batch));
    batch.Delete(prefix + KeyNumber(task));
    it = results.erase(it);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::CommitResultResponse> RunStore::CommitResult(
    const v1::CommitResultRequest& request) {
  AGON_RETURN_IF_ERROR(RequireWritable());
  AGON_ASSIGN_OR_RETURN(const Verdict::Verdict verdict, AddResult(request));
  // Outside the lock, so that results share a flush. A duplicate waits for its original's.
  AGON_RETURN_IF_ERROR(db_->Sync());
  v1::CommitResultResponse response;
  response.set_verdict(verdict);
  return response;
}

absl::StatusOr<Verdict::Verdict> RunStore::AddResult(const v1::CommitResultRequest& request) {
  const v1::TaskId& task = request.task();
  const MutexLock lock(mutex_);
  const auto found = trials_.find(task.trial());
  if (task.run_uid() != run_.uid() || found == trials_.end()) return Verdict::VERDICT_STALE;
  Trial& trial = found->second;
  const bool early = task.stage() == trial.record.stage() + 1;
  const Digests& tasks = early ? trial.record.early_tasks() : trial.record.open_tasks();
  if ((!early && task.stage() != trial.record.stage()) || task.index() < 0 ||
      task.index() >= tasks.size() || task.digest().empty() ||
      task.digest() != tasks[task.index()]) {
    return Verdict::VERDICT_STALE;
  }
  Results& results = early ? trial.early_results : trial.results;
  if (results.contains(task.index())) return Verdict::VERDICT_DUPLICATE;
  for (const std::string& hash : request.result().artifacts()) {
    AGON_RETURN_IF_ERROR(artifacts_.Require(hash));
  }

  v1::StoredResult stored;
  *stored.mutable_result() = request.result();
  stored.set_games(request.games_size());
  if (!request.games().empty()) stored.set_first_game(request.games(0).id());
  WriteBatch batch;
  AGON_RETURN_IF_ERROR(games_.Add(task.trial(), request.games(), batch));
  batch.Put((early ? EarlyPrefix : ResultPrefix)(task.trial()) + KeyNumber(task.index()),
            stored.SerializeAsString());
  AGON_RETURN_IF_ERROR(db_->Write(batch, /*sync=*/false));
  results[task.index()] = std::move(stored);
  for (const std::string& hash : request.result().artifacts()) uploads_.erase(hash);
  return Verdict::VERDICT_ACCEPTED;
}

absl::StatusOr<v1::GetResultsResponse> RunStore::GetResults(
    const v1::GetResultsRequest& request) const {
  const MutexLock lock(mutex_);
  const auto found = trials_.find(request.trial());
  if (found == trials_.end() || found->second.record.revision() != request.revision()) {
    return Conflict();
  }
  const Trial& trial = found->second;
  v1::GetResultsResponse response;
  for (int task = 0; task < (request.only_first() ? 1 : trial.record.open_tasks_size()); ++task) {
    const auto stored = trial.results.find(task);
    if (stored == trial.results.end()) return Conflict();
    *response.add_results() = stored->second.result();
    response.set_games(response.games() + stored->second.games());
  }
  return response;
}

absl::StatusOr<v1::ListGamesResponse> RunStore::ListGames(
    const v1::ListGamesRequest& request) const {
  return games_.List(request);
}

absl::Status RunStore::WriteArtifact(const std::string& hash, const ChunkSource& source) {
  AGON_RETURN_IF_ERROR(RequireWritable());
  const auto spare = [&] {
    const MutexLock lock(mutex_);
    uploads_[hash] = SteadyNow();
  };
  // Collection must spare the file from the moment that it appears.
  const auto sparing_source = [&](const ChunkSink& sink) {
    absl::Status status = source(sink);
    if (status.ok()) spare();
    return status;
  };
  AGON_RETURN_IF_ERROR(artifacts_.Write(hash, sparing_source));
  spare();
  return absl::OkStatus();
}

absl::Status RunStore::Read(const v1::ReadRequest& request, const ChunkSink& sink) const {
  if (!request.has_view()) return artifacts_.Read(request.artifact(), sink);
  const auto find = [&] {
    const MutexLock lock(mutex_);
    return views_.Find(request.view());
  };
  AGON_ASSIGN_OR_RETURN(v1::ViewHead head, find());
  absl::Status status = views_.Read(request.view(), head, sink);
  if (!absl::IsNotFound(status)) return status;
  // The link may have moved on, and its old artifact been collected, before the file was opened.
  AGON_ASSIGN_OR_RETURN(head, find());
  return views_.Read(request.view(), head, sink);
}

std::string RunStore::FirstGameKey(int trial) { return "first_game/" + KeyNumber(trial); }

std::string RunStore::TrialKey(int trial) { return kTrialPrefix + KeyNumber(trial); }

std::string RunStore::DescribeDamage() const {
  if (!damaged()) return "";
  return ToUtf8(folder_.Reveal(
      absl::StrCat((folder_.path() / "store").string(), " is damaged: ", db_->damage(),
                   ". To save all that is sound in a new run directory: agon salvage ",
                   folder_.name().filename().string(), " DIR")));
}

absl::Status RunStore::Load() {
  const absl::StatusOr<std::string> run = db_->Get(kRunKey);
  if (absl::IsNotFound(run.status())) {
    return absl::DataLossError((folder_.path() / "store").string() +
                               " is damaged: it holds no run");
  }
  AGON_RETURN_IF_ERROR(run.status());
  AGON_RETURN_IF_ERROR(db_->Parse(*run, run_));

  std::map<int, Trial> trials;
  AGON_RETURN_IF_ERROR(
      db_->Scan(kTrialPrefix, "", [&](std::string_view key, std::string_view value) {
        return GoOn(db_->Parse(value, trials[static_cast<int>(TrailingNumber(key))].record));
      }));
  for (auto& [index, trial] : trials) {
    if (index < 0 || index != trial.record.index()) return Contradiction(folder_, index);
    AGON_RETURN_IF_ERROR(
        LoadResults(ResultPrefix(index), trial.record.open_tasks(), trial.results));
    AGON_RETURN_IF_ERROR(
        LoadResults(EarlyPrefix(index), trial.record.early_tasks(), trial.early_results));
    const absl::StatusOr<std::string> first_game = db_->Get(FirstGameKey(index));
    if (absl::IsNotFound(first_game.status())) continue;
    AGON_RETURN_IF_ERROR(first_game.status());
    trial.first_game = TrailingNumber(*first_game);
  }
  trials_ = std::move(trials);
  return views_.Load();
}

absl::Status RunStore::LoadResults(const std::string& prefix, const Digests& tasks,
                                   Results& results) const {
  return db_->Scan(prefix, "", [&](std::string_view key, std::string_view value) {
    const int64_t task = TrailingNumber(key);
    if (task < 0 || task >= tasks.size())
      return GoOn(Contradiction(folder_, TrailingNumber(prefix)));
    return GoOn(db_->Parse(value, results[static_cast<int>(task)]));
  });
}

absl::Status RunStore::RequireWritable() const {
  if (writable()) return absl::OkStatus();
  if (damaged()) return absl::DataLossError(DescribeDamage());
  return absl::UnavailableError(folder_.path().string() + " cannot be written; is the disk full?");
}

}  // namespace agon
