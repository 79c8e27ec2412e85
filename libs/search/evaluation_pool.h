#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "base/mutex.h"
#include "search/evaluator.h"

namespace agon {

// One device's queue, which pools the positions of many threads' evaluators into large batches. A
// batch is of one model, and leaves once it is full, every evaluator of that model is in it, or a
// millisecond has passed. So the device's time goes with the positions, and not with the threads.
// Thread-safe.
class EvaluationPool {
 public:
  // Evaluates positions that are encoded one after another. Failures are thrown.
  using Forward = std::function<void(std::span<const uint8_t> encodings, std::span<float> outputs)>;

  struct Counts {
    int64_t batches = 0;
    int64_t positions = 0;
  };

  explicit EvaluationPool(size_t batch_size);
  // Its evaluators must be gone.
  ~EvaluationPool();

  // Evaluators with the same `model_name` share their batches. `load` is called on the pool's
  // threads, once by each, and what it gives is used and destroyed there. An evaluator throws what
  // those throw.
  std::unique_ptr<Evaluator> NewEvaluator(const std::string& model_name, const GameInfo& info,
                                          std::function<Forward()> load);

  size_t batch_size() const { return batch_size_; }
  Counts counts() const;

 private:
  struct Model;
  struct Request;
  struct Part;
  class Client;
  class Lane;

  // Waits for a batch. Empty once a stop is requested.
  std::vector<Part> TakeBatch(const std::stop_token& stop) ABSL_LOCKS_EXCLUDED(mutex_);
  bool IsReady(const Model& model) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Answer(const std::vector<Part>& batch, const std::exception_ptr& failure)
      ABSL_LOCKS_EXCLUDED(mutex_);

  const size_t batch_size_;
  // Held by the lane that is gathering a batch.
  Mutex gathering_ ABSL_ACQUIRED_BEFORE(mutex_);
  mutable Mutex mutex_;
  std::condition_variable_any asked_;
  std::map<std::string, std::weak_ptr<Model>> models_ ABSL_GUARDED_BY(mutex_);
  // Oldest first. Each has positions that no batch has taken.
  std::deque<Request*> waiting_ ABSL_GUARDED_BY(mutex_);
  Counts counts_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> lanes_;
};

}  // namespace agon
