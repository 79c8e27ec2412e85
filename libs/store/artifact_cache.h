#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "base/mutex.h"
#include "base/status.h"

namespace agon {

// The artifacts that were used last, so that a worker downloads a model once for all its tasks, and
// the store reads it once for all workers. Thread-safe.
class ArtifactCache {
 public:
  // The newest artifact is kept even if it is larger.
  explicit ArtifactCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Callers that want the same artifact wait for one `download`. A failure is not kept.
  absl::StatusOr<std::shared_ptr<const std::string>> Get(
      const std::string& name, const std::function<absl::StatusOr<std::string>()>& download);

  // Remembers the name alone, and says whether it was here already.
  bool Note(const std::string& name);

 private:
  struct Content {
    Mutex mutex;
    std::shared_ptr<const std::string> bytes ABSL_GUARDED_BY(mutex);
  };

  struct Entry {
    std::string name;
    size_t size = 0;
    std::shared_ptr<Content> content = std::make_shared<Content>();
  };

  // Moves the entry to the front, grows it to at least `size`, and drops the entries that no longer
  // fit.
  std::shared_ptr<Content> Touch(const std::string& name, size_t size);

  const size_t max_bytes_;
  Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace agon
