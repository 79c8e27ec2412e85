#include "search/batched_play.h"

#include <algorithm>
#include <cmath>

namespace agon {
namespace {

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
      : setup_(&setup), played_(&played), state_(game.NewState()), rng_(setup.seed) {
    for (const Action action : setup.opening) Play(action, {});
  }

  // Plays on until a position needs evaluating. Null when the game is over.
  const State* NextLeaf() {
    while (true) {
      if (searching_) {
        if (const State* leaf = search_.NextLeaf()) return leaf;
        searching_ = false;
        PlaySearchedMove();
      }
      if (const std::optional<Outcome> end = state_->outcome()) {
        played_->outcome = *end;
        return nullptr;
      }
      searching_ = seat().evaluator != nullptr;
      if (searching_) {
        search_.Start(*state_, seat().search, rng_.Next());
      } else {
        Play(state_->RandomAction(rng_), {});
      }
    }
  }

  const Seat& seat() const { return setup_->seats[state_->mover()]; }
  Search& search() { return search_; }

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
    played_->moves.push_back({action, state_->Scores(), std::move(result)});
  }

  const GameSetup* setup_;
  PlayedGame* played_;
  std::unique_ptr<State> state_;
  Rng rng_;
  Search search_;
  bool searching_ = false;
};

// The leaves that wait for one evaluator.
struct Batch {
  Evaluator* evaluator;
  std::vector<const State*> leaves;
  std::vector<Search*> searches;
};

Batch& BatchFor(Evaluator* evaluator, std::vector<Batch>& batches) {
  const auto found = std::ranges::find(batches, evaluator, &Batch::evaluator);
  return found != batches.end() ? *found : batches.emplace_back(Batch{.evaluator = evaluator});
}

void Flush(Batch& batch, size_t width, std::vector<float>& outputs) {
  if (batch.leaves.empty()) return;
  outputs.resize(batch.leaves.size() * width);
  batch.evaluator->Evaluate(batch.leaves, outputs);
  for (size_t i = 0; i < batch.searches.size(); ++i) {
    batch.searches[i]->Resume(std::span(outputs).subspan(i * width, width));
  }
  batch.leaves.clear();
  batch.searches.clear();
}

}  // namespace

uint64_t PlayedGame::Fingerprint() const {
  uint64_t hash = 0;
  for (const PlayedMove& move : moves) hash = Mix(hash + move.action + 1);
  return hash;
}

std::vector<Action> RandomOpening(const Game& game, int length, Rng& rng) {
  std::vector<Action> opening;
  const std::unique_ptr<State> state = game.NewState();
  while (std::ssize(opening) < length) {
    const Action action = state->RandomAction(rng);
    state->Play(action);
    if (state->outcome()) break;
    opening.push_back(action);
  }
  return opening;
}

absl::StatusOr<std::vector<PlayedGame>> PlayGames(const Game& game,
                                                  std::span<const GameSetup> setups, int parallel,
                                                  const std::stop_token& stop) {
  std::vector<PlayedGame> played(setups.size());
  std::vector<std::optional<Table>> tables(std::min<size_t>(parallel, setups.size()));
  std::vector<Batch> batches;
  std::vector<float> outputs;
  size_t started = 0;
  for (size_t finished = 0; finished < setups.size();) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    for (std::optional<Table>& table : tables) {
      if (!table) {
        if (started == setups.size()) continue;
        table.emplace(game, setups[started], played[started]);
        ++started;
      }
      if (const State* leaf = table->NextLeaf()) {
        Batch& batch = BatchFor(table->seat().evaluator, batches);
        batch.leaves.push_back(leaf);
        batch.searches.push_back(&table->search());
      } else {
        table.reset();
        ++finished;
      }
    }
    for (Batch& batch : batches) Flush(batch, EvaluationSize(game.info()), outputs);
  }
  return played;
}

}  // namespace agon
