#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "nn/board_model.h"
#include "play/policy.h"
#include "search/evaluator.h"
#include "solvers/tabular_game.h"

// Those who take part in matches.

namespace agon {

// One side of a match. One thread uses it.
class Contestant {
 public:
  virtual ~Contestant() = default;

  // Ends the use of all its earlier policies.
  virtual void BeginRound(uint64_t /*seed*/) {}
  // For one player in that seat, and one episode.
  virtual std::unique_ptr<Policy> NewPolicy(int seat) = 0;
  // Those of each search. 0 if it does not search.
  virtual int simulations() const { return 0; }
  // Whether it follows one game at a time, as an engine does.
  virtual bool one_game_at_a_time() const { return false; }
};

// One that does not search, and gets its policy for a seat from `new_policy`.
std::unique_ptr<Contestant> ContestantOf(
    std::function<std::unique_ptr<Policy>(int seat)> new_policy);

// `game` must outlive it.
std::unique_ptr<Contestant> SearchingContestant(const Game& game,
                                                std::unique_ptr<Evaluator> network,
                                                const SearchOptions& search);

// All its seats share one policy, which follows one game at a time.
std::unique_ptr<Contestant> EngineContestant(std::shared_ptr<Policy> engine);

inline constexpr int kMaxRollouts = 1'000'000;

// A fixed opponent's playouts a move: 0 for "random", N for "rollouts:N".
std::optional<int> OpponentRollouts(std::string_view name);

// With 0 rollouts it plays any game, and `game` may be null.
std::unique_ptr<Contestant> FixedOpponent(const Game* game, int rollouts);

// A model of any method, ready for matches. Immutable, so threads may share one.
class TrainedModel {
 public:
  virtual ~TrainedModel() = default;

  virtual const Environment& environment() const = 0;
  // It must not outlive the model. One that does not search ignores `simulations`.
  virtual std::unique_ptr<Contestant> Enter(int simulations) const = 0;
  // Its policy without any search. `game` lists the model's own game. ResourceExhausted if it has
  // no such table, as with a memory.
  virtual absl::StatusOr<PolicyTable> ToTable(const TabularGame& /*game*/,
                                              const std::stop_token& /*stop*/) const {
    return absl::ResourceExhaustedError("such a model has no table");
  }
  // What that policy earns, and what could be earned against it. It fails as ToTable does.
  virtual absl::StatusOr<ExactValues> Evaluate(const TabularGame& game,
                                               const std::stop_token& stop) const;

  // Null unless it searches.
  virtual const BoardModel* board_model() const { return nullptr; }
};

// It plays on the CPU.
std::unique_ptr<TrainedModel> AsTrainedModel(BoardModel model);

}  // namespace agon
