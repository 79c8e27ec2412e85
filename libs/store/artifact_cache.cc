#include "store/artifact_cache.h"

#include <algorithm>

namespace agon {
namespace {

constexpr size_t kMaxEntries = 256;

}  // namespace

absl::StatusOr<std::shared_ptr<const std::string>> ArtifactCache::Get(
    const std::string& name, const std::function<absl::StatusOr<std::string>()>& download) {
  const std::shared_ptr<Content> content = Touch(name, 0);
  const MutexLock lock(content->mutex);
  if (content->bytes) return content->bytes;
  AGON_ASSIGN_OR_RETURN(std::string bytes, download());
  Touch(name, bytes.size());
  content->bytes = std::make_shared<const std::string>(std::move(bytes));
  return content->bytes;
}

bool ArtifactCache::Note(const std::string& name) {
  {
    const MutexLock lock(mutex_);
    if (std::ranges::find(entries_, name, &Entry::name) != entries_.end()) return true;
  }
  Touch(name, 0);
  return false;
}

std::shared_ptr<ArtifactCache::Content> ArtifactCache::Touch(const std::string& name, size_t size) {
  const MutexLock lock(mutex_);
  if (const auto found = std::ranges::find(entries_, name, &Entry::name); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    entries_.push_front({name});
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
