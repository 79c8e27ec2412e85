#include "store/database.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "rocksdb/cache.h"
#include "rocksdb/convenience.h"
#include "rocksdb/db.h"
#include "rocksdb/listener.h"
#include "rocksdb/table.h"
#include "rocksdb/transaction_log.h"
#include "rocksdb/wal_filter.h"
#include "rocksdb/write_buffer_manager.h"

namespace agon {
namespace {

constexpr size_t kNumberBytes = sizeof(int64_t);
constexpr int kAttemptsBesideAWriter = 5;

absl::Status InUse(const Path& path) {
  return absl::UnavailableError(absl::StrCat(path.string(), " is in use by another process"));
}

absl::Status ToStatus(const rocksdb::Status& status, const Path& path) {
  if (status.ok()) return absl::OkStatus();
  const std::string text = status.ToString();
  // Some of RocksDB's errors keep only the text of their cause.
  if (status.IsNoSpace() || absl::StrContains(text, "No space left on device") ||
      absl::StrContains(text, "Disk quota exceeded")) {
    return absl::UnavailableError(absl::StrCat("the disk is full: ", text));
  }
  if (status.IsIOError() &&
      (absl::StrContains(text, "While lock file") || absl::StrContains(text, "lock hold"))) {
    return InUse(path);
  }
  if (status.IsIOError() && absl::StrContains(text, "Permission denied")) {
    return absl::PermissionDeniedError(text);
  }
  if (status.IsCorruption() || status.IsInvalidArgument() || status.IsPathNotFound()) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged: ", text));
  }
  return absl::InternalError(absl::StrCat(path.string(), ": ", text));
}

// Holds what a compaction found, for whoever opens the database next.
Path DamageFile(const Path& path) { return path / "AGON_DAMAGED"; }

rocksdb::BlockBasedTableOptions TableOptions(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = std::move(cache);
  table.block_size = 16 << 10;
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  return table;
}

rocksdb::Options OptionsWith(std::shared_ptr<rocksdb::Cache> cache,
                             std::shared_ptr<rocksdb::WriteBufferManager> write_buffers) {
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions(std::move(cache))));
  // A run's memory rises and falls by one buffer. The first level is kept in proportion, so that
  // small buffers do not rewrite it more often.
  options.write_buffer_size = std::min<size_t>(4 << 20, write_buffers->buffer_size() / 2);
  options.max_bytes_for_level_base = 64 << 20;
  options.write_buffer_manager = std::move(write_buffers);
  options.compression = rocksdb::kZSTD;
  options.compression_opts.level = 1;
  // A power cut may leave anything after the last synced write. Recovery stops at the first fault,
  // and the witness tells whether that lost a commit.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.track_and_verify_wals_in_manifest = true;
  options.max_open_files = 256;
  // Or a deleted table's index would stay in the cache until that is full.
  options.uncache_aggressiveness = UINT32_MAX;
  options.allow_fallocate = false;
  options.max_manifest_file_size = 4 << 20;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  return options;
}

// Hardly any block is read twice, so cached ones would only pile up for as long as the run lasts.
rocksdb::ReadOptions Uncached() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

// A log after the witness's last holds nothing that was acknowledged. It may even be of another
// history, left behind when a back-up was copied over the run.
class LogLimit final : public rocksdb::WalFilter {
 public:
  void set_last_log(uint64_t number) { last_log_ = number; }

  const char* Name() const override { return "LogLimit"; }
  // NOLINTNEXTLINE(google-runtime-int): RocksDB's signature.
  WalProcessingOption LogRecordFound(unsigned long long log_number, const std::string& /*file*/,
                                     const WriteBatch& /*batch*/, WriteBatch* /*new_batch*/,
                                     bool* /*changed*/) override {
    return log_number <= last_log_ ? WalProcessingOption::kContinueProcessing
                                   : WalProcessingOption::kStopReplay;
  }

 private:
  uint64_t last_log_ = UINT64_MAX;
};

absl::StatusOr<std::unique_ptr<rocksdb::DB>> TryToRead(const rocksdb::Options& options,
                                                       const Path& path, LogLimit& limit) {
  AGON_ASSIGN_OR_RETURN(const Witness::Mark committed, Witness::Read(path));
  limit.set_last_log(committed.log);
  std::unique_ptr<rocksdb::DB> db;
  AGON_RETURN_IF_ERROR(ToStatus(rocksdb::DB::OpenForReadOnly(options, path, &db), path));
  if (db->GetLatestSequenceNumber() >= committed.sequence) return db;
  return absl::DataLossError(absl::StrCat(
      path.string(),
      " is damaged: its newest .log file, which holds commits, is missing, altered or cut ",
      "short. Restore it or, to go on from the last commit that is left, delete ",
      Witness::FileIn(path).string()));
}

// Changes no file. A writer in another process replaces files as it goes, which looks like damage,
// so a failure counts only if the files stayed the same meanwhile.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenToRead(const rocksdb::Options& options,
                                                        const Path& path, LogLimit& limit) {
  for (int attempt = 0; attempt < kAttemptsBesideAWriter; ++attempt) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Path> before, ListDirectory(path));
    absl::StatusOr<std::unique_ptr<rocksdb::DB>> db = TryToRead(options, path, limit);
    if (db.ok()) return db;
    AGON_ASSIGN_OR_RETURN(const std::vector<Path> after, ListDirectory(path));
    if (after == before) return db;
  }
  return InUse(path);
}

absl::Status VisitFrom(rocksdb::Iterator& it, const Database::Visitor& visit, const Path& path) {
  for (; it.Valid(); it.Next()) {
    AGON_ASSIGN_OR_RETURN(const bool go_on,
                          visit(it.key().ToStringView(), it.value().ToStringView()));
    if (!go_on) break;
  }
  return ToStatus(it.status(), path);
}

}  // namespace

// Write buffers are charged to the cache, so its capacity bounds both. The rest is left for models,
// compactions and requests in flight.
DatabaseResources::DatabaseResources(size_t memory_bytes, rocksdb::Env* env)
    : cache_(rocksdb::NewLRUCache(memory_bytes / 2, /*num_shard_bits=*/2)),
      write_buffers_(std::make_shared<rocksdb::WriteBufferManager>(memory_bytes / 4, cache_)),
      env_(env != nullptr ? env : rocksdb::Env::Default()) {}

std::string KeyNumber(int64_t number) {
  std::string key(kNumberBytes, '\0');
  for (size_t i = kNumberBytes; i-- > 0; number >>= 8) key[i] = static_cast<char>(number);
  return key;
}

int64_t TrailingNumber(std::string_view key) {
  uint64_t number = 0;
  for (const char byte : key.substr(key.size() - std::min(key.size(), kNumberBytes))) {
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<int64_t>(number);
}

// What RocksDB calls back, for as long as it is open.
struct Database::Hooks final : rocksdb::EventListener {
  explicit Hooks(Path database) : path(std::move(database)) {}

  // A compaction that meets damage stops all writes, and would meet it again after a reopening.
  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* error) override {
    if (!error->IsCorruption()) return;
    const MutexLock lock(mutex);
    damage = error->ToString();
    ReplaceFile(DamageFile(path), absl::StrReplaceAll(damage, {{path.native() + "/", ""}}))
        .IgnoreError();
  }

  const Path path;
  LogLimit log_limit;
  Mutex mutex;
  std::string damage ABSL_GUARDED_BY(mutex);
};

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const Path& path, OpenMode mode,
                                                         const DatabaseResources& resources) {
  const auto hooks = std::make_shared<Hooks>(path);
  rocksdb::Options options = OptionsWith(resources.cache_, resources.write_buffers_);
  options.env = resources.env_;
  options.wal_filter = &hooks->log_limit;
  std::unique_ptr<rocksdb::DB> db;
  if (mode == OpenMode::kCreate) {
    AGON_RETURN_IF_ERROR(CreateDirectories(path));
    options.create_if_missing = true;
  } else {
    const absl::StatusOr<std::string> damage = ReadFile(DamageFile(path));
    rocksdb::Options to_read = options;
    // A reader opens every table at once, since a writer may delete any of them later.
    if (mode == OpenMode::kRead) to_read.max_open_files = -1;
    AGON_ASSIGN_OR_RETURN(db, OpenToRead(to_read, path, hooks->log_limit));
    const bool damaged = damage.ok() && !db->VerifyChecksum().ok();
    if (damaged) {
      const MutexLock lock(hooks->mutex);
      hooks->damage = *damage;
    }
    if (damaged || mode == OpenMode::kRead)
      return std::make_unique<Database>(path, hooks, nullptr, std::move(db));
    db.reset();
  }

  AGON_ASSIGN_OR_RETURN(std::unique_ptr<Witness> witness, Witness::Claim(path));
  if (!witness) return InUse(path);
  // Another writer may have come and gone since it was read.
  AGON_ASSIGN_OR_RETURN(const Witness::Mark committed, Witness::Read(path));
  hooks->log_limit.set_last_log(committed.log);
  AGON_RETURN_IF_ERROR(RemoveAll(DamageFile(path)));
  options.listeners.push_back(hooks);
  AGON_RETURN_IF_ERROR(ToStatus(rocksdb::DB::Open(options, path, &db), path));
  const uint64_t recovered = db->GetLatestSequenceNumber();
  auto database = std::make_unique<Database>(path, hooks, std::move(witness), std::move(db));
  AGON_RETURN_IF_ERROR(database->NoteCommitted(recovered));
  return database;
}

Database::Database(Path path, std::shared_ptr<Hooks> hooks, std::unique_ptr<Witness> witness,
                   std::unique_ptr<rocksdb::DB> db)
    : path_(std::move(path)),
      hooks_(std::move(hooks)),
      witness_(std::move(witness)),
      db_(std::move(db)) {}

// With its log empty, a run is compressed, opens quickly, and survives a back-up that skips *.log.
Database::~Database() {
  if (CheckWritable().ok()) db_->Flush({}).PermitUncheckedError();
}

bool Database::writable() const { return witness_ && !write_failed_ && damage().empty(); }

std::string Database::damage() const {
  const MutexLock lock(hooks_->mutex);
  return hooks_->damage;
}

absl::StatusOr<std::string> Database::Get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = db_->Get(Uncached(), key, &value);
  if (status.IsNotFound())
    return absl::NotFoundError(absl::StrCat(path_.string(), ": no such key"));
  AGON_RETURN_IF_ERROR(ToStatus(status, path_));
  return value;
}

absl::Status Database::Parse(std::string_view value, google::protobuf::MessageLite& message) const {
  if (message.ParseFromString(value)) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(path_.string(), " is damaged: it holds a bad ", message.GetTypeName()));
}

absl::Status Database::Scan(const std::string& prefix, std::string_view from,
                            const Visitor& visit) const {
  // What follows a prefix is text, or a number that is not negative, so it is below 0xff.
  const std::string end = prefix + '\xff';
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options = Uncached();
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  it->Seek(absl::StrCat(prefix, from));
  return VisitFrom(*it, visit, path_);
}

std::function<absl::Status(const Database::Visitor&)> Database::Freeze() const {
  return [this, it = std::shared_ptr<rocksdb::Iterator>(db_->NewIterator(Uncached()))](
             const Visitor& visit) {
    it->SeekToFirst();
    return VisitFrom(*it, visit, path_);
  };
}

absl::Status Database::Write(WriteBatch& batch, bool sync) {
  AGON_RETURN_IF_ERROR(CheckWritable());
  const rocksdb::Status status = db_->Write({}, &batch);
  if (!status.ok()) write_failed_ = true;
  return status.ok() && sync ? Sync() : ToStatus(status, path_);
}

absl::Status Database::Sync() {
  const uint64_t wanted = db_->GetLatestSequenceNumber();
  const MutexLock lock(syncing_);
  if (synced_ >= wanted) return absl::OkStatus();
  // A second flush may report success for pages that the first one lost.
  AGON_RETURN_IF_ERROR(CheckWritable());
  const uint64_t latest = db_->GetLatestSequenceNumber();
  absl::Status status = ToStatus(db_->SyncWAL(), path_);
  if (status.ok()) status = NoteCommitted(latest);
  if (status.ok()) {
    synced_ = latest;
  } else {
    write_failed_ = true;
  }
  return status;
}

absl::Status Database::DropTables(const std::string& first, const std::string& end) {
  const rocksdb::Slice first_key(first);
  const rocksdb::Slice end_key(end);
  return ToStatus(rocksdb::DeleteFilesInRange(db_.get(), db_->DefaultColumnFamily(), &first_key,
                                              &end_key, /*include_end=*/false),
                  path_);
}

absl::Status Database::Compact() {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  return ToStatus(db_->CompactRange(options, nullptr, nullptr), path_);
}

absl::Status Database::CheckWritable() const {
  if (WasReplaced()) return absl::UnavailableError(path_.string() + " has been replaced");
  if (writable()) return absl::OkStatus();
  return absl::UnavailableError(path_.string() + " cannot be written; is the disk full?");
}

absl::Status Database::NoteCommitted(uint64_t sequence) {
  std::unique_ptr<rocksdb::WalFile> log;
  AGON_RETURN_IF_ERROR(ToStatus(db_->GetCurrentWalFile(&log), path_));
  return witness_->Note({.sequence = sequence, .log = log->LogNumber()});
}

}  // namespace agon
