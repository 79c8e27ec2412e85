// The part of RunStore that makes a sound snapshot of a damaged run. A scan would end at the first
// damaged block, so it asks for each key that the run should have, and builds the indexes anew.

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "store/run_store.h"

namespace agon {
namespace {

// "3 to 7, 12". `ids` are in order.
std::string DescribeRanges(const std::vector<int64_t>& ids) {
  constexpr size_t kMostRanges = 20;
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    if (ranges.size() == kMostRanges) return absl::StrJoin(ranges, ", ") + " and more";
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    ranges.push_back(last == first ? absl::StrCat(ids[first])
                                   : absl::StrCat(ids[first], " to ", ids[last]));
  }
  return absl::StrJoin(ranges, ", ");
}

}  // namespace

// The results of open stages are left out, since their tasks can run again.
class RunStore::Salvager {
 public:
  explicit Salvager(const RunStore& store) ABSL_EXCLUSIVE_LOCKS_REQUIRED(store.mutex_)
      : store_(store), run_(store.run_), trials_(store.trials_), heads_(store.views_.heads()) {}

  const std::vector<std::string>& losses() const { return losses_; }

  // Those of `artifacts` that can be saved. Nothing will refer to the others.
  const std::set<std::string>& KeepSound(const std::set<std::string>& artifacts) {
    for (const std::string& hash : artifacts) {
      if (store_.artifacts_.Check(hash).ok()) sound_.insert(hash);
    }
    return sound_;
  }

  absl::Status VisitEntries(const Database::Visitor& visit) {
    if (IsLost(run_.initial_model(), "the model that the run started from"))
      run_.clear_initial_model();
    if (IsLost(run_.packed_files(), "the files that the config names")) run_.clear_packed_files();
    AGON_RETURN_IF_ERROR(visit(kRunKey, run_.SerializeAsString()).status());
    for (const auto& [index, trial] : trials_) AGON_RETURN_IF_ERROR(VisitTrial(trial, visit));
    for (const auto& [path, head] : heads_) {
      if (IsLost(head.artifact(), path)) continue;
      AGON_ASSIGN_OR_RETURN(const bool whole, store_.views_.Salvage(path, head, visit));
      if (!whole) losses_.push_back("part of " + path);
    }
    return absl::OkStatus();
  }

 private:
  // Also notes the loss.
  bool IsLost(const std::string& artifact, std::string what) {
    if (artifact.empty() || sound_.contains(artifact)) return false;
    losses_.push_back(std::move(what));
    return true;
  }

  absl::Status VisitTrial(const Trial& trial, const Database::Visitor& visit) {
    const int index = trial.record.index();
    const std::string seed = absl::StrCat("seed ", run_.config().seed() + index);
    v1::TrialRecord record = trial.record;
    record.clear_keep();
    for (const std::string& hash : trial.record.keep()) {
      if (!IsLost(hash,
                  absl::StrCat("artifact ", hash, ", which ", seed, " may need in order to go on")))
        record.add_keep(hash);
    }
    AGON_RETURN_IF_ERROR(visit(TrialKey(index), record.SerializeAsString()).status());
    AGON_RETURN_IF_ERROR(visit(FirstGameKey(index), KeyNumber(trial.first_game)).status());

    std::vector<int64_t> lost;
    for (int64_t id = trial.first_game; id < record.games(); ++id) {
      AGON_ASSIGN_OR_RETURN(const bool sound, store_.games_.Salvage(index, id, visit));
      if (!sound) lost.push_back(id);
    }
    if (!lost.empty()) {
      losses_.push_back(absl::StrCat(lost.size(), " of the ", record.games() - trial.first_game,
                                     " games of ", seed, ": ", DescribeRanges(lost)));
    }
    return absl::OkStatus();
  }

  const RunStore& store_;
  v1::RunRecord run_;
  const std::map<int, Trial> trials_;
  const std::map<std::string, v1::ViewHead> heads_;
  std::set<std::string> sound_;
  std::vector<std::string> losses_;
};

absl::Status RunStore::Salvage(const SnapshotSink& sink) {
  const MutexLock pruning(pruning_);
  std::set<std::string> hashes;
  Salvager salvager = [&] {
    const MutexLock lock(mutex_);
    hashes = ReferencedArtifacts();
    pinned_.insert(hashes.begin(), hashes.end());
    return Salvager(*this);
  }();
  const absl::Cleanup unpin = [&] { Unpin(hashes); };

  AGON_RETURN_IF_ERROR(
      SendSnapshot([&](const Database::Visitor& visit) { return salvager.VisitEntries(visit); },
                   salvager.KeepSound(hashes), sink));
  v1::SnapshotPiece piece;
  piece.mutable_end()->mutable_losses()->Assign(salvager.losses().begin(), salvager.losses().end());
  return sink(piece);
}

}  // namespace agon
