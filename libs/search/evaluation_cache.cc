#include "search/evaluation_cache.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "search/evaluator.h"

namespace agon {
namespace {

constexpr size_t kKeyWords = 2;
// Of the cache's words, the index takes at most one in this many.
constexpr size_t kWordsPerIndexSlot = 4;

}  // namespace

EvaluationCache::EvaluationCache(const GameInfo& info, size_t bytes)
    : value_count_(ValueCount(info)) {
  const size_t words = bytes / sizeof(uint32_t);
  starts_.resize(std::bit_floor(std::max<size_t>(1, words / kWordsPerIndexSlot)));
  ring_.reserve(std::max(words - words / kWordsPerIndexSlot, kKeyWords + EvaluationSize(info)));
  // It grows into that room, so a short task does not pay to clear memory that it never uses.
  ring_.resize(kKeyWords);
}

bool EvaluationCache::Find(uint64_t key, std::span<const Action> legal,
                           std::span<float> evaluation) const {
  const size_t start = StartOf(key);
  // Memory that was never written reads as the key 0.
  if (key == 0 || std::memcmp(&ring_[start], &key, sizeof key) != 0 ||
      start + kKeyWords + legal.size() + value_count_ > ring_.size()) {
    return false;
  }
  const uint32_t* word = &ring_[start + kKeyWords];
  for (const Action action : legal) evaluation[action] = std::bit_cast<float>(*word++);
  for (float& value : evaluation.last(value_count_)) value = std::bit_cast<float>(*word++);
  return true;
}

void EvaluationCache::Add(uint64_t key, std::span<const Action> legal,
                          std::span<const float> evaluation) {
  const size_t words = kKeyWords + legal.size() + value_count_;
  if (end_ + words > ring_.capacity()) end_ = 0;
  if (end_ + words > ring_.size()) ring_.resize(end_ + words);
  starts_[key & (starts_.size() - 1)] = static_cast<uint32_t>(end_);
  std::memcpy(&ring_[end_], &key, sizeof key);
  end_ += kKeyWords;
  for (const Action action : legal) ring_[end_++] = std::bit_cast<uint32_t>(evaluation[action]);
  for (const float value : evaluation.last(value_count_)) {
    ring_[end_++] = std::bit_cast<uint32_t>(value);
  }
}

}  // namespace agon
