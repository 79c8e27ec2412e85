#pragma once

#include <string>

#include "solvers/sequence_form.h"

// Counterfactual regret minimisation, with alternating updates.
namespace agon {

struct CfrVariant {
  std::string_view name;
  // Whether old regrets are discounted, as in DCFR. Otherwise negative ones are dropped.
  bool discounts = false;
  // The share of the last regret that is expected to come again.
  double prediction = 0;
  // Iteration t weighs t to this power in the average.
  double averaging_power = 0;
};

// The first is the default.
inline constexpr std::array<CfrVariant, 4> kCfrVariants = {{
    // Simplified asymmetric predictive CFR+ (Meng and others, 2025).
    {.name = "sapcfr+", .prediction = 1.0 / 3, .averaging_power = 10},
    // Brown and Sandholm, 2019.
    {.name = "dcfr", .discounts = true, .averaging_power = 2},
    // Farina, Kroer and Sandholm, 2021.
    {.name = "pcfr+", .prediction = 1, .averaging_power = 2},
    // Tammelin, 2014.
    {.name = "cfr+", .averaging_power = 1},
}};

// `name` is one of them.
const CfrVariant& CfrVariantNamed(std::string_view name);

// All that CFR carries from one iteration to the next, by player and slot.
struct CfrState {
  int64_t iterations = 0;
  PolicyTable policy;
  std::vector<std::vector<double>> regrets;
  std::vector<std::vector<double>> plan_sums;

  static CfrState Start(const TabularGame& game);
};

class Cfr {
 public:
  // `game` must outlive it, and `state` must fit the game.
  Cfr(const SequenceForm& game, const CfrVariant& variant, CfrState state);

  void Iterate();

  // What converges to an equilibrium, if two players have a constant sum.
  PolicyTable AveragePolicy() const;
  const CfrState& state() const { return state_; }

 private:
  void UpdateRegrets(Player player);

  const SequenceForm& game_;
  CfrVariant variant_;
  CfrState state_;
  Plans plans_;  // Those of the state's policy.
  std::vector<double> utilities_;
};

}  // namespace agon
