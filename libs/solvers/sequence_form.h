#pragma once

#include "solvers/tabular_game.h"

namespace agon {

// By player and slot: the product of the player's own probabilities on the way to that action, and
// including it. These are the realisation plans of the sequence form.
using Plans = std::vector<std::vector<double>>;

// A game with perfect recall, in the sequence form (von Stengel, 1996). A slot stands for the
// player's sequence of actions that ends with it, and slot 0 for the empty one.
class SequenceForm : public TabularGame {
 public:
  // For each decision: the sequence that leads to it, which belongs to an earlier decision.
  virtual std::span<const int32_t> Parents(Player player) const = 0;

  // For each of the player's sequences, sums over the leaves at which it is the last: the player's
  // payoff, times the probability that chance and the others lead there. The player's own plan is
  // not read.
  virtual void Utilities(Player player, const Plans& plans, std::span<double> utilities) const = 0;

  // Turns a player's policy into its plan. The two may be the same memory.
  void ToPlan(Player player, std::span<const double> policy, std::span<double> plan) const;

  absl::StatusOr<ExactValues> Evaluate(PolicyTable policy, const std::stop_token& stop) const final;

 private:
  // Uses `utilities` as its working memory.
  double BestResponseValue(Player player, std::span<double> utilities) const;
};

}  // namespace agon
