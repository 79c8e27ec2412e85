#include "store/database.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "rocksdb/cache.h"
#include "rocksdb/db.h"
#include "rocksdb/table.h"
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
  if (status.IsNoSpace() || absl::StrContains(text, "Disk quota exceeded")) {
    return absl::UnavailableError(absl::StrCat("the disk is full: ", text));
  }
  if (status.IsIOError() &&
      (absl::StrContains(text, "While lock file") || absl::StrContains(text, "lock hold"))) {
    return InUse(path);
  }
  if (status.IsCorruption() || status.IsInvalidArgument() || status.IsPathNotFound()) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged: ", text));
  }
  return absl::InternalError(absl::StrCat(path.string(), ": ", text));
}

// RocksDB takes a log of commits that is missing or cut short for one that ended there, and would
// silently roll the run back. So this file notes how far the synced writes have got.
Path WitnessFile(const Path& path) { return path / "AGON_COMMITTED"; }

absl::StatusOr<std::unique_ptr<rocksdb::DB>> TryToRead(const rocksdb::Options& options,
                                                       const Path& path) {
  uint64_t committed = 0;
  if (!absl::SimpleAtoi(ReadFile(WitnessFile(path), 64).value_or(""), &committed)) committed = 0;
  std::unique_ptr<rocksdb::DB> db;
  AGON_RETURN_IF_ERROR(ToStatus(rocksdb::DB::OpenForReadOnly(options, path, &db), path));
  if (db->GetLatestSequenceNumber() >= committed) return db;
  return absl::DataLossError(absl::StrCat(
      path.string(), " is damaged: its newest .log file, which holds commits, is missing or cut ",
      "short. Restore it or, to go on from the last commit that is left, delete ",
      WitnessFile(path).string()));
}

// Changes no file. A writer in another process replaces files as it goes, which looks like damage,
// so a failure counts only if the files stayed the same meanwhile.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenToRead(const rocksdb::Options& options,
                                                        const Path& path) {
  for (int attempt = 0; attempt < kAttemptsBesideAWriter; ++attempt) {
    const std::vector<Path> files = ListDirectory(path);
    absl::StatusOr<std::unique_ptr<rocksdb::DB>> db = TryToRead(options, path);
    if (db.ok() || ListDirectory(path) == files) return db;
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

// Write buffers are charged to the cache, so its capacity bounds both. The rest is left for
// compactions and requests in flight.
MemoryBudget::MemoryBudget(size_t bytes)
    : cache_(rocksdb::NewLRUCache(bytes / 2, /*num_shard_bits=*/2)),
      write_buffers_(std::make_shared<rocksdb::WriteBufferManager>(bytes / 4, cache_)) {}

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

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const Path& path, OpenMode mode,
                                                         const MemoryBudget& budget) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = budget.cache_;
  table.block_size = 16 << 10;
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_manager = budget.write_buffers_;
  options.write_buffer_size = std::min<size_t>(16 << 20, budget.write_buffers_->buffer_size() / 2);
  options.compression = rocksdb::kZSTD;
  options.compression_opts.level = 1;
  options.create_if_missing = mode == OpenMode::kCreate;
  // The default would silently drop every commit after a damaged one. This forgives only a last
  // write that was cut short, and so never acknowledged.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.track_and_verify_wals_in_manifest = true;
  options.max_open_files = 256;
  options.allow_fallocate = false;
  options.max_manifest_file_size = 4 << 20;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;

  std::unique_ptr<rocksdb::DB> db;
  if (mode != OpenMode::kCreate) {
    AGON_ASSIGN_OR_RETURN(db, OpenToRead(options, path));
    if (mode == OpenMode::kRead)
      return std::make_unique<Database>(path, std::move(db), std::nullopt);
    db.reset();
  }
  AGON_RETURN_IF_ERROR(ToStatus(rocksdb::DB::Open(options, path, &db), path));
  AGON_ASSIGN_OR_RETURN(File witness, File::Open(WitnessFile(path), O_WRONLY | O_CREAT));
  return std::make_unique<Database>(path, std::move(db), std::move(witness));
}

Database::Database(Path path, std::unique_ptr<rocksdb::DB> db, std::optional<File> witness)
    : path_(std::move(path)), db_(std::move(db)), witness_(std::move(witness)) {}

// With its log empty, a run is compressed, opens quickly, and survives a back-up that skips *.log.
Database::~Database() {
  if (witness_ && !write_failed_) db_->Flush({}).PermitUncheckedError();
}

absl::StatusOr<std::string> Database::Get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, key, &value);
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
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  it->Seek(absl::StrCat(prefix, from));
  return VisitFrom(*it, visit, path_);
}

std::function<absl::Status(const Database::Visitor&)> Database::Freeze() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return [this, it = std::shared_ptr<rocksdb::Iterator>(db_->NewIterator(options))](
             const Visitor& visit) {
    it->SeekToFirst();
    return VisitFrom(*it, visit, path_);
  };
}

absl::Status Database::Write(WriteBatch& batch, bool sync) {
  const rocksdb::Status status = db_->Write({}, &batch);
  if (!status.ok()) write_failed_ = true;
  return status.ok() && sync ? Sync() : ToStatus(status, path_);
}

absl::Status Database::Sync() {
  const uint64_t wanted = db_->GetLatestSequenceNumber();
  const MutexLock lock(syncing_);
  if (synced_ >= wanted) return absl::OkStatus();
  // A second flush may report success for pages that the first one lost.
  if (write_failed_)
    return absl::UnavailableError(path_.string() + " cannot be written; is the disk full?");
  const uint64_t latest = db_->GetLatestSequenceNumber();
  if (const rocksdb::Status status = db_->SyncWAL(); !status.ok()) {
    write_failed_ = true;
    return ToStatus(status, path_);
  }
  synced_ = latest;
  if (witness_) {
    // Neither synced nor checked: a witness that falls behind does no harm.
    const std::string text = absl::StrFormat("%020d\n", latest);
    std::ignore = pwrite(witness_->fd(), text.data(), text.size(), 0);
  }
  return absl::OkStatus();
}

absl::Status Database::Compact() {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  return ToStatus(db_->CompactRange(options, nullptr, nullptr), path_);
}

}  // namespace agon
