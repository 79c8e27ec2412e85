#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "nn/board_model.h"
#include "play/policy.h"
#include "search/analysis.h"

namespace agon {

// A search ends at whichever limit comes first, or when its tree has used up its share of memory.
struct Effort {
  // With 0, the bare network chooses.
  std::optional<int> simulations;
  std::optional<double> seconds;
};

// A model that searches one position at a time on the CPU, and takes its best move.
class Engine final : public Policy {
 public:
  // Its threads share one tree. With several, or with a limit in seconds, results vary.
  Engine(const BoardModel& model, Precision precision, const Effort& effort, int threads = 1);
  ~Engine() override;

  const Game& game() const { return *game_; }
  const Effort& effort() const { return effort_; }
  void set_effort(const Effort& effort) { effort_ = effort; }

  // Searches afresh. A player moves in `state`.
  Analysis Analyze(const State& state);

  // Adds to what the last search found, if its history is how `history` starts. Equal histories
  // must lead to equal positions, until the next call of Analyze or Forget.
  Analysis Follow(const State& state, std::vector<Action> history);
  void Forget() { history_.reset(); }

  // The return that the mover expects, from one of a search's values.
  double ExpectedReturn(float value) const { return ValueCodec(game_->info()).ToReturn(value); }

  Action Act(Turn& turn) override;
  SearchResult TakeSearch() override { return std::move(last_search_); }

 private:
  class Session;

  void StartAfresh(const State& state);

  std::shared_ptr<const Game> game_;
  SearchOptions options_;
  Effort effort_;
  Search search_;
  // One for each thread.
  std::vector<std::unique_ptr<EvaluationQueue>> networks_;
  // The moves that lead to the tree's root, if that is known.
  std::optional<std::vector<Action>> history_;
  SearchResult last_search_;
};

}  // namespace agon
