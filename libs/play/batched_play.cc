#include "play/batched_play.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "base/memory_limit.h"
#include "base/status.h"
#include "games/chance.h"
#include "search/search_memory.h"

namespace agon {
namespace {

// Games whose searches are advanced together. They are enough for the cache's memory reads to
// overlap, and so few that a tree is still in the CPU's cache when its position is found there.
constexpr size_t kGamesPerSweep = 16;

Action SampleMove(const SearchResult& result, float temperature, Rng& rng) {
  if (temperature == 0) return result.best;
  const float largest = *std::ranges::max_element(result.policy);
  std::vector<float> weights = result.policy;
  for (float& weight : weights) weight = std::pow(weight / largest, 1 / temperature);
  return result.actions[rng.Weighted(weights)];
}

// One game in progress.
class Table {
 public:
  Table(const Game& game, const GameSetup& setup, PlayedGame& played)
      : setup_(&setup),
        played_(&played),
        state_(game.NewState()),
        rng_(setup.seed),
        chance_rng_(setup.chance_seed),
        search_(game),
        evaluation_(EvaluationSize(game.info())) {
    for (const Action action : setup.opening) Play(action, {});
  }

  // Plays on until a position needs evaluating. Null when the game is over. Before the next call,
  // that position's evaluation must be written to evaluation().
  const State* NextLeaf() {
    if (searching_) search_.Resume(evaluation_);
    while (true) {
      if (searching_) {
        if (const State* leaf = search_.NextLeaf()) return leaf;
        searching_ = false;
        PlaySearchedMove();
      }
      if (const std::optional<Outcome> end = state_->outcome()) {
        played_->outcome = *end;
        played_->returns = state_->Returns();
        return nullptr;
      }
      if (ChanceMoves(*state_)) {
        Play(DrawChanceAction(*state_, chance_rng_), {});
        continue;
      }
      searching_ = seat().queue != nullptr;
      if (searching_) {
        search_.Start(*state_, seat().search, rng_.Next());
      } else {
        Play(state_->RandomAction(rng_), {});
      }
    }
  }

  const Seat& seat() const { return setup_->seats[state_->mover()]; }
  std::span<float> evaluation() { return evaluation_; }

 private:
  void PlaySearchedMove() {
    SearchResult result = search_.Result();
    const bool early = state_->moves_played() < seat().early_moves;
    const Action action =
        SampleMove(result, early ? seat().early_temperature : seat().late_temperature, rng_);
    Play(action, std::move(result));
  }

  void Play(Action action, SearchResult result) {
    state_->Play(action);
    played_->moves.push_back({action, state_->AllScores(), std::move(result)});
  }

  const GameSetup* setup_;
  PlayedGame* played_;
  std::unique_ptr<State> state_;
  Rng rng_;
  Rng chance_rng_;
  Search search_;
  bool searching_ = false;
  std::vector<float> evaluation_;
};

// Games with long openings have the least left to play. If they start last, the final games end
// closer together, and fewer batches are part empty.
std::vector<size_t> StartingOrder(std::span<const GameSetup> setups) {
  std::vector<size_t> order(setups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return setups[index].opening.size(); });
  return order;
}

// Takes turns between the games in progress and their queues. Each game is either ready to search,
// or waits in a queue.
class Scheduler {
 public:
  Scheduler(const Game& game, std::span<const GameSetup> setups, size_t batch_size)
      : game_(game),
        setups_(setups),
        batch_size_(batch_size),
        played_(setups.size()),
        order_(StartingOrder(setups)),
        tables_(std::min(kGamesPerBatchRow * batch_size, setups.size())) {
    for (int index = 0; index < std::ssize(tables_); ++index) {
      StartGame(tables_[index]);
      ready_.push_back(index);
    }
  }

  bool done() const { return finished_ == setups_.size(); }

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

  std::vector<PlayedGame> TakeGames() { return std::move(played_); }

 private:
  void StartGame(std::unique_ptr<Table>& table) {
    table.reset();
    if (started_ == setups_.size()) return;
    const size_t next = order_[started_++];
    table = std::make_unique<Table>(game_, setups_[next], played_[next]);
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
    for (std::unique_ptr<Table>& table = tables_[index]; table; StartGame(table)) {
      if (const State* leaf = table->NextLeaf()) {
        EvaluationQueue* queue = table->seat().queue;
        if (std::ranges::count(queues_, queue) == 0) queues_.push_back(queue);
        queue->Ask({leaf, table->evaluation(), index});
        return;
      }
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

  const Game& game_;
  std::span<const GameSetup> setups_;
  size_t batch_size_;
  std::vector<PlayedGame> played_;
  std::vector<size_t> order_;
  size_t started_ = 0;
  size_t finished_ = 0;
  std::vector<std::unique_ptr<Table>> tables_;
  std::vector<EvaluationQueue*> queues_;
  // Indices into `tables_`.
  std::deque<int> ready_;
  std::vector<int> answered_;
};

}  // namespace

uint64_t PlayedGame::Fingerprint() const {
  uint64_t hash = 0;
  for (const PlayedMove& move : moves) hash = Mix(hash + move.action + 1);
  return hash;
}

std::vector<Action> RandomOpening(const Game& game, int length, Rng& rng) {
  std::vector<Action> opening;
  const std::unique_ptr<State> state = game.NewState();
  while (state->moves_played() < length) {
    const Action action = RandomMove(*state, rng);
    state->Play(action);
    if (state->outcome()) break;
    opening.push_back(action);
  }
  return opening;
}

absl::StatusOr<std::vector<PlayedGame>> PlayGames(const Game& game,
                                                  std::span<const GameSetup> setups, int batch_size,
                                                  const std::stop_token& stop) {
  int simulations = 0;
  for (const GameSetup& setup : setups) {
    for (const Seat& seat : setup.seats)
      simulations = std::max(simulations, seat.search.simulations);
  }
  const int64_t games_at_once =
      std::min<int64_t>(kGamesPerBatchRow * batch_size, std::ssize(setups));
  AGON_ASSIGN_OR_RETURN(const double bytes, SearchMemory(game, simulations, games_at_once));
  const MemoryReservation trees(bytes, stop);

  Scheduler scheduler(game, setups, batch_size);
  while (!scheduler.done()) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    scheduler.Step();
  }
  return scheduler.TakeGames();
}

}  // namespace agon
