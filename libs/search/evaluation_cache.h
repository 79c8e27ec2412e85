#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agon/game.h"

namespace agon {

// The most recent evaluations, in a fixed amount of memory. An entry holds only the logits of its
// position's legal actions, so a game with thousands of actions gets as many entries as any other.
//
// Entries follow each other in a ring, and a direct-mapped index says where a key's starts. Each
// starts with its key, which is therefore the first thing that a later entry overwrites.
class EvaluationCache {
 public:
  // It takes at least the room for one entry.
  EvaluationCache(const GameInfo& info, size_t bytes);

  // These two only start to fetch memory, so that several fetches overlap. Call them in this order,
  // some time apart.
  void PrefetchIndex(uint64_t key) const { __builtin_prefetch(&StartOf(key)); }
  void PrefetchEntry(uint64_t key) const { __builtin_prefetch(&ring_[StartOf(key)]); }

  // An evaluation is as Evaluator gives it. Find writes only its values and its legal logits.
  bool Find(uint64_t key, std::span<const Action> legal, std::span<float> evaluation) const;
  void Add(uint64_t key, std::span<const Action> legal, std::span<const float> evaluation);

 private:
  const uint32_t& StartOf(uint64_t key) const { return starts_[key & (starts_.size() - 1)]; }

  size_t value_count_;
  std::vector<uint32_t> starts_;
  // A key's two halves, the legal logits and the values, as 32-bit words.
  std::vector<uint32_t> ring_;
  size_t end_ = 0;
};

}  // namespace agon
