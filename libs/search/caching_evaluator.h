#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "search/evaluator.h"

namespace agon {

// Remembers another evaluator's outputs in a direct-mapped table of fixed size.
//
// An output may depend slightly on the batch in which it was computed. So that a task's result
// depends on the task alone, no cache outlives one.
class CachingEvaluator final : public Evaluator {
 public:
  CachingEvaluator(const GameInfo& info, std::unique_ptr<Evaluator> inner,
                   size_t max_bytes = 16 << 20);

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override;

  // Positions asked for, and those among them that reached the inner evaluator.
  uint64_t lookups() const { return lookups_; }
  uint64_t misses() const { return misses_; }

 private:
  size_t Slot(uint64_t key) const { return key % keys_.size(); }
  std::span<float> Row(uint64_t key) {
    return std::span(rows_).subspan(Slot(key) * width_, width_);
  }

  std::unique_ptr<Evaluator> inner_;
  size_t width_;
  std::vector<uint64_t> keys_;  // 0 marks an empty slot.
  std::vector<float> rows_;
  uint64_t lookups_ = 0;
  uint64_t misses_ = 0;

  std::vector<uint64_t> batch_keys_;
  // The current batch's distinct misses, and for each position that missed, its index in both.
  std::vector<const State*> missed_;
  std::vector<uint64_t> missed_keys_;
  std::vector<float> missed_outputs_;
  std::vector<std::pair<size_t, size_t>> waiting_;
};

}  // namespace agon
