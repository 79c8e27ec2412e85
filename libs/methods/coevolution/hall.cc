#include "methods/coevolution/hall.h"

#include <algorithm>
#include <numeric>

#include "math/interval.h"
#include "solvers/matrix_game.h"

namespace agon::coevolution {
namespace {

void RemoveEntry(Side side, int entry, State& state) {
  auto& hall = *state.mutable_sides(side)->mutable_hall();
  hall.erase(hall.begin() + entry);
  auto& rows = *state.mutable_meta_game();
  if (side == kPrey && !rows.empty()) rows.erase(rows.begin() + entry);
  if (side == kPrey) return;
  for (v1::NumberRow& row : rows) row.mutable_values()->erase(row.values().begin() + entry);
}

void AddPayoffs(Side side, const Tallies& tallies, State& state) {
  if (side == kPrey) state.add_meta_game();
  for (int opponent = 0; opponent < tallies.size(); ++opponent) {
    const v1::Tally& tally = tallies[opponent];
    const int row = side == kPrey ? state.meta_game_size() - 1 : opponent;
    state.mutable_meta_game(row)->add_values(Mean(tally.prey_wins()) - Mean(tally.predator_wins()));
  }
}

void Weigh(State& state) {
  // The prey's first champion comes before any predator's.
  MatrixEquilibrium equilibrium{.rows = {1}};
  if (!state.sides(kPredator).hall().empty()) {
    std::vector<std::vector<double>> payoffs;
    for (const v1::NumberRow& row : state.meta_game()) {
      payoffs.emplace_back(row.values().begin(), row.values().end());
    }
    equilibrium = SolveZeroSum(payoffs);
  }
  for (const Side side : kSides) {
    const std::vector<double>& weights = side == kPrey ? equilibrium.rows : equilibrium.columns;
    state.mutable_sides(side)->mutable_hall_weights()->Assign(weights.begin(), weights.end());
  }
}

}  // namespace

std::vector<v1::Series> MetaGameSeries(const Arm& arm, Side side, const State& state) {
  std::vector<v1::Series> all;
  if (!DrawsByNash(arm.config)) return all;
  // Every pairing plays the same episodes, with a lone prey, whichever side is new.
  for (const v1::Candidate& entry : state.sides(Other(side)).hall()) {
    all.push_back(Against(arm.config, kPrey, Named(entry.learned()),
                          arm.config.hall_of_fame().panel_episodes(),
                          DeriveSeed(arm.seed, "meta game")));
  }
  return all;
}

void Admit(const Config& config, Side side, std::optional<int> evicted, const Tallies& tallies,
           State& state) {
  if (evicted) RemoveEntry(side, *evicted, state);
  *state.mutable_sides(side)->add_hall() = state.sides(side).champion();
  if (!DrawsByNash(config)) return;
  AddPayoffs(side, tallies, state);
  Weigh(state);
}

v1::WeightedPolicies NashMixture(const State& state, Side side) {
  const v1::CoevolutionSide& own = state.sides(side);
  std::vector<int> entries(own.hall_weights_size());
  std::iota(entries.begin(), entries.end(), 0);
  std::erase_if(entries, [&](int entry) { return own.hall_weights(entry) == 0; });
  std::ranges::stable_sort(entries, {}, [&](int entry) { return -own.hall_weights(entry); });
  v1::WeightedPolicies mixture;
  for (const int entry : entries) {
    mixture.add_policies(own.hall(entry).learned());
    mixture.add_weights(own.hall_weights(entry));
  }
  if (entries.empty()) {
    mixture.add_policies(own.start());
    mixture.add_weights(1);
  }
  return mixture;
}

}  // namespace agon::coevolution
