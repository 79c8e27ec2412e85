#include "search/evaluation_queue.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/log/absl_check.h"

namespace agon {
namespace {

size_t CacheSlots(size_t cache_bytes, size_t width) {
  const size_t slot_bytes = sizeof(uint64_t) + width * sizeof(float);
  return (cache_bytes + slot_bytes - 1) / slot_bytes;
}

}  // namespace

struct EvaluationQueue::Batch {
  struct Waiter {
    Request request;
    size_t row = 0;
  };

  void Add(const Request& request, uint64_t key) {
    waiters.push_back({request, positions.size()});
    row_of_key[key] = positions.size();
    positions.push_back(request.position);
    keys.push_back(key);
  }

  // Makes the request wait for the same position, if that is here already.
  bool Join(const Request& request, uint64_t key) {
    const auto found = row_of_key.find(key);
    if (found == row_of_key.end()) return false;
    waiters.push_back({request, found->second});
    return true;
  }

  void Clear() {
    positions.clear();
    keys.clear();
    waiters.clear();
    // Unlike clear(), this keeps the table's memory.
    row_of_key.erase(row_of_key.begin(), row_of_key.end());
  }

  // These three have a row for each distinct position.
  std::vector<const State*> positions;
  std::vector<uint64_t> keys;
  std::vector<float> outputs;

  absl::flat_hash_map<uint64_t, size_t> row_of_key;
  std::vector<Waiter> waiters;
};

EvaluationQueue::EvaluationQueue(const GameInfo& info, std::unique_ptr<Evaluator> evaluator,
                                 size_t cache_bytes)
    : width_(EvaluationSize(info)),
      cached_keys_(CacheSlots(cache_bytes, width_)),
      cached_outputs_(cached_keys_.size() * width_),
      filling_(std::make_unique<Batch>()),
      sent_(std::make_unique<Batch>()),
      evaluator_(std::move(evaluator)) {}

EvaluationQueue::~EvaluationQueue() = default;

void EvaluationQueue::Ask(const Request& request) {
  ++counts_.lookups;
  if (!shares()) {
    filling_->Add(request, /*key=*/0);
    return;
  }
  const uint64_t key = request.position->Hash();
  __builtin_prefetch(&cached_keys_[CacheSlot(key)]);
  __builtin_prefetch(CacheRow(key).data());
  new_requests_.push_back({request, key});
}

void EvaluationQueue::LookUp(std::vector<int>& answered) {
  for (const auto& [request, key] : new_requests_) {
    if (key != 0 && cached_keys_[CacheSlot(key)] == key) {
      std::ranges::copy(CacheRow(key), request.output.begin());
      answered.push_back(request.asker);
    } else if (!sent_->Join(request, key) && !filling_->Join(request, key)) {
      filling_->Add(request, key);
    }
  }
  new_requests_.clear();
}

size_t EvaluationQueue::gathered() const { return filling_->positions.size(); }

bool EvaluationQueue::in_flight() const { return !sent_->positions.empty(); }

void EvaluationQueue::Send() {
  ABSL_CHECK(!in_flight());
  if (gathered() == 0) return;
  std::swap(filling_, sent_);
  counts_.evaluations += std::ssize(sent_->positions);
  ++counts_.batches;
  sent_->outputs.resize(sent_->positions.size() * width_);
  evaluator_->Begin(sent_->positions, sent_->outputs);
}

void EvaluationQueue::Collect(std::vector<int>& answered) {
  if (!in_flight()) return;
  evaluator_->Finish();
  const auto output = [&](size_t row) {
    return std::span(sent_->outputs).subspan(row * width_, width_);
  };
  for (const auto& [request, row] : sent_->waiters) {
    std::ranges::copy(output(row), request.output.begin());
    answered.push_back(request.asker);
  }
  for (size_t row = 0; shares() && row < sent_->keys.size(); ++row) {
    const uint64_t key = sent_->keys[row];
    cached_keys_[CacheSlot(key)] = key;
    std::ranges::copy(output(row), CacheRow(key).begin());
  }
  sent_->Clear();
}

void EvaluationQueue::EvaluateNow(const State& position, std::span<float> output) {
  std::vector<int> answered;
  Ask({&position, output});
  LookUp(answered);
  Send();
  Collect(answered);
}

}  // namespace agon
