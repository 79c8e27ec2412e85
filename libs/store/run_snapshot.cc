// The parts of RunStore that turn a run into a stream of pieces, and back.

#include "absl/cleanup/cleanup.h"
#include "base/random.h"
#include "store/run_store.h"

namespace agon {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

absl::Status Malformed(std::string_view fault) {
  return absl::InvalidArgumentError(absl::StrCat("the snapshot ", fault));
}

absl::Status ExportEntries(const std::function<absl::Status(const Database::Visitor&)>& scan,
                           const SnapshotSink& sink) {
  v1::SnapshotPiece piece;
  v1::SnapshotPiece::Entries& entries = *piece.mutable_entries();
  size_t bytes = 0;
  const auto add = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    if (bytes + value.size() > kPieceBytes) {
      AGON_RETURN_IF_ERROR(sink(piece));
      entries.Clear();
      bytes = 0;
    }
    entries.add_keys(key);
    entries.add_values(value);
    bytes += key.size() + value.size();
    return true;
  };
  AGON_RETURN_IF_ERROR(scan(add));
  return sink(piece);
}

}  // namespace

class RunStore::Importer {
 public:
  Importer(const Path& directory, Database& db) : artifacts_(directory / "artifacts"), db_(db) {}

  bool ended() const { return ended_; }

  absl::Status Take(const v1::SnapshotPiece& piece) {
    if (ended_) return Malformed("goes on after its end");
    if (std::exchange(started_, true) == piece.has_store_format()) {
      return Malformed("must give its format first, and once");
    }
    if (artifact_ && artifact_->hash() != piece.artifact().hash()) {
      AGON_RETURN_IF_ERROR(std::exchange(artifact_, nullptr)->Finish());
    }
    switch (piece.kind_case()) {
      case v1::SnapshotPiece::kStoreFormat:
        if (piece.store_format() == kStoreFormatVersion) return absl::OkStatus();
        return absl::FailedPreconditionError(
            absl::StrCat("the snapshot has store format version ", piece.store_format(),
                         ", but this build's is ", kStoreFormatVersion));
      case v1::SnapshotPiece::kEntries:
        return TakeEntries(piece.entries());
      case v1::SnapshotPiece::kArtifact:
        if (!artifact_) {
          AGON_ASSIGN_OR_RETURN(artifact_, artifacts_.Begin(piece.artifact().hash()));
        }
        return artifact_->Append(piece.artifact().chunk());
      case v1::SnapshotPiece::kEnd:
        ended_ = true;
        return db_.Sync();
      case v1::SnapshotPiece::KIND_NOT_SET:
        break;
    }
    return Malformed("has a piece of an unknown kind");
  }

 private:
  absl::Status TakeEntries(const v1::SnapshotPiece::Entries& entries) {
    if (entries.keys_size() != entries.values_size()) return Malformed("has a key without a value");
    WriteBatch batch;
    for (int i = 0; i < entries.keys_size(); ++i) {
      if (entries.keys(i) != kRunKey) {
        batch.Put(entries.keys(i), entries.values(i));
        continue;
      }
      v1::RunRecord run;
      if (!run.ParseFromString(entries.values(i))) return Malformed("has a damaged run record");
      run.set_uid(UniqueId());
      batch.Put(kRunKey, run.SerializeAsString());
    }
    return db_.Write(batch, /*sync=*/false);
  }

  const ArtifactFolder artifacts_;
  Database& db_;
  std::unique_ptr<ArtifactFolder::Writer> artifact_;
  bool started_ = false;
  bool ended_ = false;
};

absl::Status RunStore::Export(const SnapshotSink& sink) {
  EntrySource scan;
  std::set<std::string> hashes;
  {
    const MutexLock lock(mutex_);
    scan = db_->Freeze();
    hashes = ReferencedArtifacts();
    pinned_.insert(hashes.begin(), hashes.end());
  }
  const absl::Cleanup unpin = [&] { Unpin(hashes); };
  AGON_RETURN_IF_ERROR(SendSnapshot(scan, hashes, sink));
  v1::SnapshotPiece piece;
  piece.mutable_end();
  return sink(piece);
}

void RunStore::Unpin(const std::set<std::string>& artifacts) {
  const MutexLock lock(mutex_);
  for (const std::string& hash : artifacts) pinned_.erase(pinned_.find(hash));
  changed_ = true;
}

absl::Status RunStore::SendSnapshot(const EntrySource& entries,
                                    const std::set<std::string>& artifacts,
                                    const SnapshotSink& sink) const {
  v1::SnapshotPiece piece;
  piece.set_store_format(kStoreFormatVersion);
  AGON_RETURN_IF_ERROR(sink(piece));
  AGON_RETURN_IF_ERROR(ExportEntries(entries, sink));
  for (const std::string& hash : artifacts) {
    const auto send = [&](std::string_view chunk) {
      piece.mutable_artifact()->set_hash(hash);
      piece.mutable_artifact()->set_chunk(chunk);
      return sink(piece);
    };
    AGON_RETURN_IF_ERROR(send(""));  // An artifact may be empty.
    AGON_RETURN_IF_ERROR(artifacts_.Read(hash, send));
  }
  return absl::OkStatus();
}

absl::Status RunStore::Import(const Path& directory, const SnapshotSource& source,
                              const DatabaseResources& resources) {
  {
    AGON_ASSIGN_OR_RETURN(const auto db, Prepare(directory, resources));
    Importer importer(directory, *db);
    AGON_RETURN_IF_ERROR(
        source([&](const v1::SnapshotPiece& piece) { return importer.Take(piece); }));
    if (!importer.ended()) return Malformed("is cut short");
  }
  const auto run = Open(directory, OpenMode::kWrite, resources);
  if (!run.ok()) return Annotate(run.status(), "the snapshot does not open");
  const v1::CheckRunResponse check = (*run)->Check();
  if (check.problems().empty()) return absl::OkStatus();
  return absl::DataLossError("the snapshot is damaged: " + check.problems(0));
}

}  // namespace agon
