#include "search/caching_evaluator.h"

#include <algorithm>

namespace agon {

CachingEvaluator::CachingEvaluator(const GameInfo& info, std::unique_ptr<Evaluator> inner,
                                   size_t max_bytes)
    : inner_(std::move(inner)),
      width_(EvaluationSize(info)),
      keys_(std::max<size_t>(1, max_bytes / (sizeof(uint64_t) + width_ * sizeof(float)))),
      rows_(keys_.size() * width_) {}

void CachingEvaluator::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  missed_.clear();
  missed_keys_.clear();
  waiting_.clear();
  // The table is larger than the CPU's cache, so all its reads are started before any is needed.
  batch_keys_.clear();
  for (const State* position : positions) {
    const uint64_t key = batch_keys_.emplace_back(position->Hash());
    __builtin_prefetch(&keys_[Slot(key)]);
    __builtin_prefetch(Row(key).data());
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    const uint64_t key = batch_keys_[i];
    if (key != 0 && keys_[Slot(key)] == key) {
      std::ranges::copy(Row(key), &outputs[i * width_]);
      continue;
    }
    const size_t miss = std::ranges::find(missed_keys_, key) - missed_keys_.begin();
    if (miss == missed_.size()) {
      missed_.push_back(positions[i]);
      missed_keys_.push_back(key);
    }
    waiting_.emplace_back(i, miss);
  }
  lookups_ += positions.size();
  misses_ += missed_.size();
  if (missed_.empty()) return;

  missed_outputs_.resize(missed_.size() * width_);
  inner_->Evaluate(missed_, missed_outputs_);
  for (const auto& [position, miss] : waiting_) {
    const auto row = std::span(missed_outputs_).subspan(miss * width_, width_);
    const uint64_t key = missed_keys_[miss];
    std::ranges::copy(row, &outputs[position * width_]);
    std::ranges::copy(row, Row(key).begin());
    keys_[Slot(key)] = key;
  }
}

}  // namespace agon
