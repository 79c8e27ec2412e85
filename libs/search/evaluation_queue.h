#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "search/evaluation_cache.h"
#include "search/evaluator.h"

namespace agon {

// Gathers the positions that many searches ask about into batches for one evaluator. While one
// batch is in flight, the next fills. A position is not evaluated again if it is in either, or in a
// cache of fixed size. One thread uses a queue.
//
// An output may depend slightly on the batch in which it was computed. So that a task's result
// depends on the task alone, no queue outlives one.
class EvaluationQueue {
 public:
  static constexpr size_t kDefaultCacheBytes = 20 << 20;
  // For an evaluator that draws at random: every request is evaluated afresh.
  static constexpr size_t kNoSharing = 0;

  struct Request {
    // All three must stay valid, and the position unchanged, until the request is answered.
    const State* position = nullptr;
    std::span<const Action> legal;
    // As Evaluator gives it, but the logits of illegal actions may be left as they were.
    std::span<float> output;
    // The caller's own number, which is handed back when `output` has been written.
    int asker = 0;
  };

  struct Counts {
    int64_t lookups = 0;      // Requests.
    int64_t evaluations = 0;  // Positions that reached the evaluator.
    int64_t batches = 0;
  };

  EvaluationQueue(const GameInfo& info, std::unique_ptr<Evaluator> evaluator,
                  size_t cache_bytes = kDefaultCacheBytes);
  ~EvaluationQueue();

  // Only starts to fetch the cache's entry from memory, so that several fetches overlap.
  void Ask(const Request& request);

  // Answers those of the new requests that the cache can, and appends their askers to `answered`.
  // The others join a batch.
  void LookUp(std::vector<int>& answered);

  // The distinct positions in the batch that is filling.
  size_t gathered() const;
  bool in_flight() const;

  // Sends off the batch that is filling, unless it is empty. None may be in flight.
  void Send();

  // Waits for the batch in flight, if there is one, and appends its askers to `answered`.
  void Collect(std::vector<int>& answered);

  // All the steps above for one position. No other request may be waiting.
  void EvaluateNow(const Request& request);

  const Counts& counts() const { return counts_; }

 private:
  struct Batch;

  struct KeyedRequest {
    Request request;
    uint64_t key = 0;
  };

  size_t width_;
  std::optional<EvaluationCache> cache_;  // None without sharing.
  std::vector<KeyedRequest> new_requests_;
  std::unique_ptr<Batch> filling_;
  std::unique_ptr<Batch> sent_;
  std::unique_ptr<Evaluator> evaluator_;
  Counts counts_;
};

}  // namespace agon
