#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/files.h"
#include "base/mutex.h"

namespace agon {

// RocksDB takes a log of commits that is missing or cut short for one that ended there, and would
// silently roll a run back. So a file beside it notes how far the acknowledged commits have got.
// Its lock also keeps a database to one writer. Thread-safe.
class Witness {
 public:
  struct Mark {
    uint64_t sequence = 0;
    // The number of the last log that holds any of them.
    uint64_t log = UINT64_MAX;
  };

  static Path FileIn(const Path& database) { return database / "AGON_COMMITTED"; }

  // A missing file vouches for nothing: deleting it is how a user accepts a loss.
  static absl::StatusOr<Mark> Read(const Path& database);

  // Null if another writer has the database.
  static absl::StatusOr<std::unique_ptr<Witness>> Claim(const Path& database);

  Witness(File file, Path path, std::string text);

  // Durable when it returns.
  absl::Status Note(const Mark& mark);

  // False if the file has been removed or overwritten, as by a back-up put in its place.
  bool IsIntact() const;

 private:
  const File file_;
  const Path path_;
  // Tells this writer's file from a copy that was made under an earlier one.
  const std::string writer_;
  mutable Mutex mutex_;
  std::string text_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace agon
