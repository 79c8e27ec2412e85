#include "play/table_scheduler.h"

#include <algorithm>
#include <deque>

#include "base/memory_limit.h"
#include "base/status.h"
#include "search/search_memory.h"

namespace agon {
namespace {

// Games whose searches are advanced together. They are enough for the cache's memory reads to
// overlap, and so few that a tree is still in the CPU's cache when its position is found there.
constexpr size_t kGamesPerSweep = 16;

// Takes turns between the games in progress and their queues. Each game is either ready to search,
// or waits in a queue.
class Scheduler {
 public:
  Scheduler(const Tables& source, size_t batch_size)
      : source_(source),
        batch_size_(batch_size),
        tables_(std::min(source.one_at_a_time ? 1 : kGamesPerBatchRow * batch_size, source.count)) {
    for (int index = 0; index < std::ssize(tables_); ++index) {
      StartGame(tables_[index]);
      ready_.push_back(index);
    }
  }

  bool done() const { return finished_ == source_.count; }

  // Searches a little or, once a batch is full or no game is ready, exchanges batches.
  void Step() {
    size_t room = batch_size_;
    for (const EvaluationQueue* queue : queues_) {
      room = std::min(room, batch_size_ - queue->gathered());
    }
    const size_t games = std::min({room, ready_.size(), kGamesPerSweep});
    if (games > 0) {
      Sweep(games);
    } else {
      ExchangeBatches();
    }
  }

 private:
  struct OpenTable {
    size_t number = 0;
    Table table;
  };

  void StartGame(std::optional<OpenTable>& place) {
    place.reset();
    if (started_ == source_.count) return;
    place = {started_, source_.open(started_)};
    ++started_;
  }

  // Games that the cache answers go first in the next sweep.
  void Sweep(size_t games) {
    for (size_t i = 0; i < games; ++i) {
      Advance(ready_.front());
      ready_.pop_front();
    }
    answered_.clear();
    for (EvaluationQueue* queue : queues_) queue->LookUp(answered_);
    ready_.insert(ready_.begin(), answered_.begin(), answered_.end());
  }

  // Plays at one table until it asks for an evaluation, or no game is left for it.
  void Advance(int index) {
    for (std::optional<OpenTable>& place = tables_[index]; place; StartGame(place)) {
      if (std::optional<Policy::Question> question = place->table.PlayOn()) {
        auto& [queue, request] = *question;
        if (std::ranges::count(queues_, queue) == 0) queues_.push_back(queue);
        request.asker = index;
        queue->Ask(request);
        return;
      }
      source_.close(place->number, place->table);
      ++finished_;
    }
  }

  void ExchangeBatches() {
    answered_.clear();
    for (EvaluationQueue* queue : queues_) {
      // A part-filled batch waits for the games that are about to be answered to fill it.
      const bool send = queue->gathered() == batch_size_ || !queue->in_flight();
      queue->Collect(answered_);
      if (send) queue->Send();
    }
    ready_.insert(ready_.end(), answered_.begin(), answered_.end());
  }

  const Tables& source_;
  size_t batch_size_;
  size_t started_ = 0;
  size_t finished_ = 0;
  std::vector<std::optional<OpenTable>> tables_;
  std::vector<EvaluationQueue*> queues_;
  // Indices into `tables_`.
  std::deque<int> ready_;
  std::vector<int> answered_;
};

}  // namespace

absl::Status PlayTables(const Tables& tables, int batch_size, const std::stop_token& stop) {
  double bytes = 0;
  if (tables.game != nullptr) {
    const auto at_once =
        static_cast<int64_t>(std::min<size_t>(kGamesPerBatchRow * batch_size, tables.count));
    AGON_ASSIGN_OR_RETURN(
        bytes, SearchMemory(*tables.game, tables.simulations, at_once * tables.searches_per_table));
  }
  const MemoryReservation trees(bytes, stop);
  Scheduler scheduler(tables, batch_size);
  while (!scheduler.done()) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    scheduler.Step();
  }
  return absl::OkStatus();
}

}  // namespace agon
