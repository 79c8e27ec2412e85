#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/mutex.h"
#include "google/protobuf/message_lite.h"
#include "rocksdb/write_batch.h"
#include "store/witness.h"

namespace rocksdb {
class Cache;
class DB;
class Env;
class WriteBufferManager;
}  // namespace rocksdb

namespace agon {

// What several databases share: one limit on their memory, and the way to their files and threads.
class DatabaseResources {
 public:
  // `env` is null for the real one.
  explicit DatabaseResources(size_t memory_bytes, rocksdb::Env* env = nullptr);

 private:
  friend class Database;

  std::shared_ptr<rocksdb::Cache> cache_;
  std::shared_ptr<rocksdb::WriteBufferManager> write_buffers_;
  rocksdb::Env* env_;
};

enum class OpenMode : uint8_t { kCreate, kWrite, kRead };

using WriteBatch = rocksdb::WriteBatch;

// Big-endian, so that keys sort as their numbers do.
std::string KeyNumber(int64_t number);
// The number at the end of a key.
int64_t TrailingNumber(std::string_view key);

// A RocksDB database whose errors are statuses that name it. Thread-safe, with one write at a time.
class Database {
 public:
  // Returns false to end the scan.
  using Visitor = std::function<absl::StatusOr<bool>(std::string_view key, std::string_view value)>;

  // Never repairs: a damaged database is refused and left as it is. If the damage is deep in its
  // tables, and so was found only in use, it opens for reading until they are sound again.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const Path& path, OpenMode mode,
                                                        const DatabaseResources& resources);

  struct Hooks;
  // `witness` is for a database that is open for writing.
  Database(Path path, std::shared_ptr<Hooks> hooks, std::unique_ptr<Witness> witness,
           std::unique_ptr<rocksdb::DB> db);
  ~Database();

  // NotFound if there is no such key.
  absl::StatusOr<std::string> Get(std::string_view key) const;

  absl::Status Parse(std::string_view value, google::protobuf::MessageLite& message) const;

  // Visits, in order, the keys that start with `prefix`, from `prefix` + `from` on.
  absl::Status Scan(const std::string& prefix, std::string_view from, const Visitor& visit) const;

  // A scan, to be made later, of everything as it is now. It must not outlive the database.
  std::function<absl::Status(const Visitor&)> Freeze() const;

  // Atomic. After a failure the batch may or may not be stored, and the database must be reopened.
  absl::Status Write(WriteBatch& batch, bool sync = true);
  // Makes all the writes so far durable. Threads that call it together share one flush of the disk.
  absl::Status Sync();
  // False if it was opened for reading, or a write has failed.
  bool writable() const;
  // What a compaction found to be wrong with the tables; empty if nothing.
  std::string damage() const;
  // Whether a writer's files have been removed or overwritten. It then writes no more.
  bool WasReplaced() const { return witness_ && !witness_->IsIntact(); }

  // Deletes the tables that hold only keys in [first, end), which takes no room on the disk. Those
  // keys must have been deleted.
  absl::Status DropTables(const std::string& first, const std::string& end);

  // Gives the space of deleted keys back to the file system.
  absl::Status Compact();

 private:
  absl::Status CheckWritable() const;
  absl::Status NoteCommitted(uint64_t sequence);

  const Path path_;
  const std::shared_ptr<Hooks> hooks_;
  const std::unique_ptr<Witness> witness_;
  const std::unique_ptr<rocksdb::DB> db_;
  std::atomic<bool> write_failed_ = false;
  Mutex syncing_;
  uint64_t synced_ ABSL_GUARDED_BY(syncing_) = 0;  // A sequence number.
};

}  // namespace agon
