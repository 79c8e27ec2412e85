#pragma once

#include "solvers/tabular_game.h"
#include "solvers/worlds/markov_model.h"

namespace agon {

// What one agent can choose in each state of a MarkovModel, and what comes of that.
struct Choices {
  size_t actions = 0;
  // What its action is multiplied by in a joint action.
  size_t stride = 1;
  // By state. States that look the same to the agent share a decision.
  std::vector<int32_t> decision_of;
  // By decision, as TabularGame::SlotStarts.
  std::span<const int32_t> slot_starts;
  // By slot.
  std::vector<Action> action_of = {0};
  // The distinct values of SlipMatrix, and which one each state has.
  std::vector<std::vector<double>> slips;
  std::vector<int32_t> slip_of;

  size_t ActionIn(size_t joint_action) const { return joint_action / stride % actions; }

  SlotRange SlotsIn(size_t state) const {
    const int32_t first = slot_starts[decision_of[state]];
    return {first, slot_starts[decision_of[state] + 1] - first};
  }

  // The probability that each action takes effect, if the one in `slot` is chosen.
  std::span<const double> EffectOf(int32_t slot, size_t state) const {
    return std::span(slips[slip_of[state]]).subspan(action_of[slot] * actions, actions);
  }

  // By state and action: the probability that it takes effect, under the agent's part of a table.
  std::vector<double> Taken(std::span<const double> policy) const;
};

// An enumerable temporal game. A decision is an observation, so a table has no memory, but a best
// response has: it knows the time, and all that its agent has seen and done.
class WorldTable : public TabularGame {
 public:
  // It fails as BuildMarkovModel does.
  static absl::StatusOr<std::unique_ptr<WorldTable>> Of(const TemporalGame& game, Payment payment,
                                                        int64_t max_states,
                                                        const std::stop_token& stop = {});

  std::shared_ptr<const Game> game() const final { return nullptr; }
  std::string terms() const final { return terms_; }
  int64_t states() const final { return std::ssize(model_.states); }

  // Where an agent's histories are too many, its best response sees the whole state instead, and
  // the result is marked as an upper bound.
  absl::StatusOr<ExactValues> Evaluate(PolicyTable policy, const std::stop_token& stop) const final;

  const MarkovModel& model() const { return model_; }
  int horizon() const { return horizon_; }
  const Choices& choices(int agent) const { return choices_[agent]; }

 private:
  class Listed;

  MarkovModel model_;
  std::string terms_;
  int horizon_ = 0;
  std::vector<Choices> choices_;
};

// By agent, what Choices::Taken gives.
using Behaviours = std::vector<std::vector<double>>;

}  // namespace agon
