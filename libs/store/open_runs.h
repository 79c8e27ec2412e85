#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/mutex.h"
#include "store/run_store.h"

namespace agon {

// The runs of a data folder that a store has open: those that are running or in use, and a few
// more. It lets go of one as soon as its directory is moved or replaced. Thread-safe.
class OpenRuns {
 public:
  struct Options {
    Path data_dir;
    OpenMode mode = OpenMode::kWrite;
    size_t memory_bytes = 0;
    rocksdb::Env* env = nullptr;
    // Whether a directory that takes the place of an open run's is opened in its turn.
    bool adopts_replacements = true;
    std::function<bool()> has_room;
  };

  explicit OpenRuns(Options options)
      : options_(std::move(options)), resources_(options_.memory_bytes, options_.env) {}

  const DatabaseResources& resources() const { return resources_; }

  // `recheck` looks again at a damaged run, whose files may have been restored.
  absl::StatusOr<std::shared_ptr<RunStore>> Open(const std::string& run_id, bool recheck = false);

  // Leaves no run open that was not.
  absl::StatusOr<v1::RunState> StateOf(const std::string& run_id);

  // Closes the run and moves its directory. Aborted while it is in use.
  absl::Status MoveAway(const std::string& run_id, const Path& target);

  // Closes the runs that are idle or displaced, and gives the others.
  std::vector<std::shared_ptr<RunStore>> Tidy(absl::Time now);

 private:
  struct Entry {
    std::shared_ptr<RunStore> run;
    absl::Time last_used;

    bool IsIdle() const { return run.use_count() == 1 && run->state() != v1::RUN_STATE_RUNNING; }
  };
  // Of a closed run. It holds for as long as the run's witness has this stamp.
  struct KnownState {
    std::string stamp;
    v1::RunState state = v1::RUN_STATE_UNSPECIFIED;
  };

  // Null if it is not open, or should be opened again.
  std::shared_ptr<RunStore> Find(const std::string& run_id, bool recheck)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CloseDisplaced() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CloseSurplus() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  const DatabaseResources resources_;
  Mutex mutex_;
  std::map<std::string, Entry> runs_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, KnownState> states_ ABSL_GUARDED_BY(mutex_);
  // The ids of runs that were moved or replaced while they were open.
  std::set<std::string> displaced_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace agon
