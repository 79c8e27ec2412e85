#include "store/open_runs.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "base/stop.h"
#include "spdlog/spdlog.h"
#include "store/run_directory.h"

namespace agon {
namespace {

constexpr absl::Duration kIdleBeforeClosing = absl::Minutes(1);
constexpr ptrdiff_t kMostIdleRuns = 8;
// A directory in which nothing has changed for this long is no longer being copied to.
constexpr absl::Duration kSettlingTime = absl::Seconds(1);
constexpr absl::Duration kWaitForCopy = absl::Seconds(3);

// Changes with every commit. Empty if the run has no witness.
std::string StampOf(const Path& directory) {
  const Path witness = Witness::FileIn(directory / "store");
  struct stat info{};
  if (stat(witness.c_str(), &info) != 0) return "";
  return absl::StrCat(info.st_ino, " ", info.st_ctim.tv_sec, ".", info.st_ctim.tv_nsec, " ",
                      ReadFile(witness).value_or(""));
}

bool IsBeingWritten(const Path& directory) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator it(directory, error), end; !error && it != end;
       it.increment(error)) {
    struct stat info{};
    if (lstat(it->path().c_str(), &info) != 0) return true;
    if (absl::AbsDuration(absl::Now() - absl::TimeFromTimespec(info.st_ctim)) < kSettlingTime)
      return true;
  }
  return false;
}

// To open half of a copy for writing would damage it.
absl::Status AwaitCopy(const Path& directory) {
  for (const absl::Time end = SteadyNow() + kWaitForCopy; IsBeingWritten(directory);) {
    if (SteadyNow() > end) return absl::UnavailableError(directory.string() + " is being replaced");
    absl::SleepFor(absl::Milliseconds(100));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<RunStore>> OpenRuns::Open(const std::string& run_id, bool recheck) {
  const Path directory = options_.data_dir / run_id;
  bool displaced = false;
  {
    const MutexLock lock(mutex_);
    if (std::shared_ptr<RunStore> run = Find(run_id, recheck)) return run;
    displaced = displaced_.contains(run_id);
  }
  if (displaced && !options_.adopts_replacements) {
    return absl::NotFoundError(directory.string() + " has been moved, removed or replaced");
  }
  if (!IsRunDirectory(directory)) {
    return absl::NotFoundError(
        absl::StrCat("there is no run ", run_id, " in ", options_.data_dir.string()));
  }
  if (displaced) AGON_RETURN_IF_ERROR(AwaitCopy(directory));

  const MutexLock lock(mutex_);
  if (std::shared_ptr<RunStore> run = Find(run_id, /*recheck=*/false)) return run;
  displaced_.erase(run_id);
  CloseSurplus();
  auto run = RunStore::Open(directory, options_.mode, resources_);
  if (absl::IsUnavailable(run.status()) && !options_.has_room()) {
    run = RunStore::Open(directory, OpenMode::kRead, resources_);
  }
  if (run.ok()) runs_[run_id] = {.run = *run, .last_used = SteadyNow()};
  return run;
}

absl::StatusOr<v1::RunState> OpenRuns::StateOf(const std::string& run_id) {
  const Path directory = options_.data_dir / run_id;
  std::string stamp;
  {
    const MutexLock lock(mutex_);
    if (const auto open = runs_.find(run_id);
        open != runs_.end() && open->second.run->IsInPlace()) {
      return open->second.run->state();
    }
    stamp = StampOf(directory);
    if (const KnownState& known = states_[run_id]; !stamp.empty() && known.stamp == stamp)
      return known.state;
  }
  AGON_ASSIGN_OR_RETURN(const auto run, RunStore::Open(directory, OpenMode::kRead, resources_));
  const MutexLock lock(mutex_);
  states_[run_id] = {.stamp = stamp, .state = run->state()};
  return run->state();
}

absl::Status OpenRuns::MoveAway(const std::string& run_id, const Path& target) {
  const MutexLock lock(mutex_);
  if (const auto open = runs_.find(run_id);
      open != runs_.end() && open->second.run.use_count() > 1) {
    return absl::AbortedError(
        absl::StrCat("run ", run_id, " is being read, as by a pull; try again when that ends"));
  }
  runs_.erase(run_id);
  states_.erase(run_id);
  return Rename(options_.data_dir / run_id, target);
}

std::vector<std::shared_ptr<RunStore>> OpenRuns::Tidy(absl::Time now) {
  const MutexLock lock(mutex_);
  CloseDisplaced();
  std::erase_if(runs_, [&](const auto& open) {
    return open.second.IsIdle() && now - open.second.last_used > kIdleBeforeClosing;
  });
  std::vector<std::shared_ptr<RunStore>> runs;
  runs.reserve(runs_.size());
  for (const auto& [run_id, entry] : runs_) runs.push_back(entry.run);
  return runs;
}

std::shared_ptr<RunStore> OpenRuns::Find(const std::string& run_id, bool recheck) {
  const auto open = runs_.find(run_id);
  if (open == runs_.end() || !open->second.run->IsInPlace()) {
    CloseDisplaced();  // The run may still be open under another id.
    return nullptr;
  }
  Entry& entry = open->second;
  entry.last_used = SteadyNow();
  // A run that met a full disk is reopened once there is room and nothing is using it.
  const bool may_mend =
      entry.run->damaged() ? recheck : !entry.run->writable() && options_.has_room();
  if (options_.mode == OpenMode::kRead || !may_mend || entry.run.use_count() > 1) return entry.run;
  runs_.erase(open);
  return nullptr;
}

void OpenRuns::CloseDisplaced() {
  for (auto open = runs_.begin(); open != runs_.end();) {
    if (open->second.run->IsInPlace()) {
      ++open;
      continue;
    }
    spdlog::warn("run {} has been moved, removed or replaced", open->first);
    displaced_.insert(open->first);
    open = runs_.erase(open);
  }
}

void OpenRuns::CloseSurplus() {
  std::multimap<absl::Time, std::string> idle;
  for (const auto& [run_id, entry] : runs_) {
    if (entry.IsIdle()) idle.emplace(entry.last_used, run_id);
  }
  for (; std::ssize(idle) >= kMostIdleRuns; idle.erase(idle.begin()))
    runs_.erase(idle.begin()->second);
}

}  // namespace agon
