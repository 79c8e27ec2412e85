#pragma once

#include <memory>

#include "nn/cpu/cpu_network.h"
#include "play/policy.h"

namespace agon {

// A model that searches one position at a time, on the calling thread's CPU, and takes its best
// move.
class Engine final : public Policy {
 public:
  Engine(const BoardModel& model, Precision precision, int simulations)
      : game_(model.game), network_(model, precision), options_(model.SearchWith(simulations)) {}

  const Game& game() const { return *game_; }
  void set_simulations(int simulations) { options_.simulations = simulations; }

  // `state` may follow other rule options than game(), if its board and actions are the same.
  SearchResult Analyze(const State& state) {
    return SearchAlone(*game_, state, network_, options_);
  }

  // The return that the mover expects.
  double ExpectedReturn(const SearchResult& result) const {
    return ValueCodec(game_->info()).ToReturn(result.value);
  }

  Action Act(Turn& turn) override {
    last_search_ = Analyze(*turn.position());
    return last_search_.best;
  }
  SearchResult TakeSearch() override { return std::move(last_search_); }

 private:
  std::shared_ptr<const Game> game_;
  CpuNetwork network_;
  SearchOptions options_;
  SearchResult last_search_;
};

}  // namespace agon
