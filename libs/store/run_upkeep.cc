// The parts of RunStore that walk a whole run: pruning, checking and collecting.

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "spdlog/spdlog.h"
#include "store/run_store.h"

namespace agon {
namespace {

constexpr double kMebibyte = 1 << 20;

// An upload that waits longer than this for its commit is collected, and must be sent again.
constexpr absl::Duration kUploadGrace = absl::Minutes(10);

}  // namespace

absl::StatusOr<int64_t> RunStore::Prune(double share) {
  AGON_RETURN_IF_ERROR(RequireWritable());
  const MutexLock pruning(pruning_);
  const v1::GetRunResponse snapshot = Get();
  int64_t pruned = 0;
  for (const v1::StoredTrial& trial : snapshot.trials()) {
    const int index = trial.record().index();
    const auto spare = static_cast<double>(trial.record().first_needed_game() - trial.first_game());
    const int64_t target = trial.first_game() + std::llround(std::ceil(share * spare));
    if (target <= trial.first_game()) continue;
    WriteBatch batch;
    GameTable::RemoveBefore(index, target, batch);
    batch.Put(FirstGameKey(index), KeyNumber(target));
    {
      const MutexLock lock(mutex_);
      AGON_RETURN_IF_ERROR(db_->Write(batch));
      trials_[index].first_game = target;
    }
    AGON_RETURN_IF_ERROR(games_.ReclaimBefore(index, target, [&](WriteBatch& deletions) {
      const MutexLock lock(mutex_);
      return db_->Write(deletions);
    }));
    pruned += target - trial.first_game();
  }
  if (pruned > 0) AGON_RETURN_IF_ERROR(db_->Compact());
  return pruned;
}

v1::CheckRunResponse RunStore::Check() const {
  const MutexLock pruning(pruning_);
  std::vector<std::string> problems;
  const v1::GetRunResponse snapshot = Get();
  for (const v1::StoredTrial& trial : snapshot.trials()) {
    const int index = trial.record().index();
    const absl::Status status = games_.Check(index, trial.first_game(), trial.record().games());
    if (!status.ok()) problems.push_back(absl::StrCat("trial ", index, ": ", status.message()));
  }

  v1::CheckRunResponse response;
  std::set<std::string> artifacts;
  {
    const MutexLock lock(mutex_);
    views_.Check(problems);
    for (const auto& [path, hash] : views_.Links()) response.add_links(path);
    artifacts = ReferencedArtifacts();
  }
  for (const std::string& hash : artifacts) {
    if (const absl::Status status = artifacts_.Check(hash); !status.ok()) {
      // A live run may have finished with it meanwhile.
      const MutexLock lock(mutex_);
      if (ReferencedArtifacts().contains(hash)) problems.emplace_back(status.message());
    }
  }
  for (const std::string& problem : problems) response.add_problems(folder_.Reveal(problem));
  return response;
}

absl::Status RunStore::Maintain(absl::Time now) {
  if (!writable()) return absl::OkStatus();
  double cap_mb = 0;
  {
    const MutexLock lock(mutex_);
    // The next commit would do this, but a finished run has none. The failure has been logged
    // already.
    if (views_.behind()) views_.Repair().IgnoreError();
    const auto expired = [&](const auto& upload) { return now - upload.second > kUploadGrace; };
    if (std::erase_if(uploads_, expired) == 0 && !changed_) return absl::OkStatus();
    changed_ = false;
    const std::set<std::string> referenced = ReferencedArtifacts();
    AGON_ASSIGN_OR_RETURN(const std::vector<std::string> stored, artifacts_.List());
    for (const std::string& hash : stored) {
      if (referenced.contains(hash) || uploads_.contains(hash) || pinned_.contains(hash)) continue;
      AGON_RETURN_IF_ERROR(RemoveAll(artifacts_.PathOf(hash)));
    }
    cap_mb = run_.config().max_disk_mb();
  }
  return EnforceDiskCap(cap_mb);
}

std::set<std::string> RunStore::ReferencedArtifacts() const {
  std::set<std::string> hashes;
  for (const std::string& hash : InputsOf(run_)) hashes.insert(hash);
  for (const auto& [path, head] : views_.heads()) {
    if (head.has_artifact()) hashes.insert(head.artifact());
  }
  for (const auto& [index, trial] : trials_) {
    hashes.insert(trial.record.keep().begin(), trial.record.keep().end());
    for (const Results* results : {&trial.results, &trial.early_results}) {
      for (const auto& [task, stored] : *results) {
        hashes.insert(stored.result().artifacts().begin(), stored.result().artifacts().end());
      }
    }
  }
  return hashes;
}

absl::Status RunStore::EnforceDiskCap(double cap_mb) {
  const auto used_mb = [&] { return static_cast<double>(DiskUsage(folder_.path())) / kMebibyte; };
  std::string warning;
  if (cap_mb > 0 && used_mb() > cap_mb) {
    // Going well under the cap keeps compactions rare.
    for (const double share : {0.25, 0.5, 1.0}) {
      AGON_ASSIGN_OR_RETURN(const int64_t pruned, Prune(share));
      if (pruned > 0)
        spdlog::info("{}: pruned {} games", folder_.name().filename().string(), pruned);
      if (used_mb() <= 0.8 * cap_mb) break;
    }
    if (const double used = used_mb(); used > cap_mb) {
      warning = absl::StrFormat(
          "the run takes %.1f MiB, over max_disk_mb (%g), with only the games that training needs; "
          "raise the cap, or keep fewer checkpoints or a smaller window",
          used, cap_mb);
    }
  }
  const MutexLock lock(mutex_);
  cap_warning_ = std::move(warning);
  return absl::OkStatus();
}

}  // namespace agon
