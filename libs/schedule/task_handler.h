#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "agon/v1/records.pb.h"
#include "agon/v1/tasks.pb.h"
#include "base/sha256.h"
#include "base/status.h"

namespace agon {

class ArtifactCache;
class Store;

// What a task may read. Reads wait out a store that is away, and fail only if the data is missing
// or damaged, or the task is stopped.
class TaskContext {
 public:
  // `cache` may be null.
  TaskContext(const v1::Task& task, Store& store, std::string device, std::stop_token stop,
              ArtifactCache* cache = nullptr)
      : task_(task),
        store_(store),
        device_(std::move(device)),
        stop_(std::move(stop)),
        cache_(cache) {}

  const v1::TaskId& id() const { return task_.id(); }
  const v1::TaskSpec& spec() const { return task_.spec(); }
  // "cpu" or "cuda:N".
  const std::string& device() const { return device_; }
  // Long work should end soon after a stop is requested, with any error.
  const std::stop_token& stop() const { return stop_; }
  // For the run's report alone. Any other result must depend on nothing but its task.
  Store& store() const { return store_; }

  absl::StatusOr<std::string> Download(const std::string& artifact) const;

  // Visits each of the trial's games with an id in [first, end), once and in order.
  absl::Status ReadGames(int64_t first, int64_t end,
                         const std::function<absl::Status(const v1::GameRecord&)>& visit) const;

 private:
  const v1::Task& task_;
  Store& store_;
  std::string device_;
  std::stop_token stop_;
  ArtifactCache* cache_;
};

struct TaskOutput {
  std::string payload;
  std::vector<v1::GameRecord> games;
  std::map<std::string, std::string> artifacts;  // By hash.

  // Returns the hash.
  std::string AddArtifact(std::string content) {
    return artifacts.emplace(Sha256::Of(content), std::move(content)).first->first;
  }
};

// The output must depend on the task alone. It may throw. A worker calls it from several threads.
using TaskHandler = std::function<absl::StatusOr<TaskOutput>(const TaskContext&)>;

// By kind of task.
using TaskHandlers = std::map<std::string, TaskHandler>;

// Uploads the artifacts, and commits the result with its games. `result` holds what travels beside
// the output. A duplicate or stale result is dropped without an error.
absl::Status CommitOutput(Store& store, const v1::TaskId& task, TaskOutput output,
                          v1::TaskResult result, const std::stop_token& stop);

}  // namespace agon
