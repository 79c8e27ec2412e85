#include "search/evaluation_queue.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/log/absl_check.h"
#include "base/random.h"

namespace agon {
namespace {

// Positions with one encoding may have different legal actions, and so different entries.
uint64_t KeyOf(const EvaluationQueue::Request& request) {
  uint64_t key = request.position->Hash();
  for (const Action action : request.legal) key = key * 0x9e3779b97f4a7c15 + action + 1;
  return Mix(key);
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
    distinct.push_back({request, key});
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
    distinct.clear();
    waiters.clear();
    // Unlike clear(), this keeps the table's memory.
    row_of_key.erase(row_of_key.begin(), row_of_key.end());
  }

  // These three have a row for each distinct position.
  std::vector<const State*> positions;
  std::vector<KeyedRequest> distinct;
  std::vector<float> outputs;

  absl::flat_hash_map<uint64_t, size_t> row_of_key;
  std::vector<Waiter> waiters;
};

EvaluationQueue::EvaluationQueue(const GameInfo& info, std::unique_ptr<Evaluator> evaluator,
                                 size_t cache_bytes)
    : width_(EvaluationSize(info)),
      filling_(std::make_unique<Batch>()),
      sent_(std::make_unique<Batch>()),
      evaluator_(std::move(evaluator)) {
  if (cache_bytes != kNoSharing) cache_.emplace(info, cache_bytes);
}

EvaluationQueue::~EvaluationQueue() = default;

void EvaluationQueue::Ask(const Request& request) {
  ++counts_.lookups;
  if (!cache_) {
    filling_->Add(request, /*key=*/0);
    return;
  }
  const uint64_t key = KeyOf(request);
  cache_->PrefetchIndex(key);
  new_requests_.push_back({request, key});
}

void EvaluationQueue::LookUp(std::vector<int>& answered) {
  if (!cache_) return;
  for (const auto& [request, key] : new_requests_) cache_->PrefetchEntry(key);
  for (const auto& [request, key] : new_requests_) {
    if (cache_->Find(key, request.legal, request.output)) {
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
  for (size_t row = 0; cache_ && row < sent_->distinct.size(); ++row) {
    const auto& [request, key] = sent_->distinct[row];
    cache_->Add(key, request.legal, output(row));
  }
  sent_->Clear();
}

void EvaluationQueue::EvaluateNow(const Request& request) {
  std::vector<int> answered;
  Ask(request);
  LookUp(answered);
  Send();
  Collect(answered);
}

}  // namespace agon
