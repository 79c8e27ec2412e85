#include "schedule/artifact_cache.h"

#include <algorithm>

namespace agon {
namespace {

constexpr size_t kMaxEntries = 256;

}  // namespace

absl::StatusOr<std::string> ArtifactCache::Get(
    const std::string& hash, const std::function<absl::StatusOr<std::string>()>& download) {
  const std::shared_ptr<Content> content = Touch(hash, 0);
  const MutexLock lock(content->mutex);
  if (content->bytes) return *content->bytes;
  AGON_ASSIGN_OR_RETURN(std::string bytes, download());
  Touch(hash, bytes.size());
  content->bytes = bytes;
  return bytes;
}

std::shared_ptr<ArtifactCache::Content> ArtifactCache::Touch(const std::string& hash, size_t size) {
  const MutexLock lock(mutex_);
  if (const auto found = std::ranges::find(entries_, hash, &Entry::hash); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    entries_.push_front({hash});
  }
  entries_.front().size = std::max(entries_.front().size, size);
  size_t total = 0;
  for (const Entry& entry : entries_) total += entry.size;
  while (entries_.size() > kMaxEntries || (total > max_bytes_ && entries_.size() > 1)) {
    total -= entries_.back().size;
    entries_.pop_back();
  }
  return entries_.front().content;
}

}  // namespace agon
