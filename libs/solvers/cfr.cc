#include "solvers/cfr.h"

#include <algorithm>
#include <cmath>

namespace agon {
namespace {

// DCFR's α and β are 1.5 and 0.
double PositiveDiscount(double t) { return t * std::sqrt(t) / (t * std::sqrt(t) + 1); }
constexpr double kNegativeDiscount = 0.5;

}  // namespace

const CfrVariant& CfrVariantNamed(std::string_view name) {
  return *std::ranges::find(kCfrVariants, name, &CfrVariant::name);
}

CfrState CfrState::Start(const TabularGame& game) {
  CfrState state{.policy = UniformTable(game)};
  for (const std::vector<double>& slots : state.policy) {
    state.regrets.emplace_back(slots.size());
    state.plan_sums.emplace_back(slots.size());
  }
  return state;
}

Cfr::Cfr(const SequenceForm& game, const CfrVariant& variant, CfrState state)
    : game_(game), variant_(variant), state_(std::move(state)), plans_(state_.policy) {
  for (Player player = 0; player < game.players(); ++player) {
    game.ToPlan(player, state_.policy[player], plans_[player]);
  }
}

void Cfr::Iterate() {
  ++state_.iterations;
  const double weight = std::pow(state_.iterations, variant_.averaging_power);
  for (Player player = 0; player < game_.players(); ++player) {
    std::vector<double>& plan = plans_[player];
    std::vector<double>& sums = state_.plan_sums[player];
    for (size_t slot = 0; slot < plan.size(); ++slot) sums[slot] += weight * plan[slot];
    utilities_.resize(plan.size());
    game_.Utilities(player, plans_, utilities_);
    UpdateRegrets(player);
    game_.ToPlan(player, state_.policy[player], plan);
  }
}

// On the way up the player's tree, each utility becomes its action's counterfactual value.
void Cfr::UpdateRegrets(Player player) {
  const auto t = static_cast<double>(state_.iterations);
  const double positive_discount = variant_.discounts ? PositiveDiscount(t) : 1;
  const double negative_discount = variant_.discounts ? kNegativeDiscount : 0;
  const double prediction = variant_.prediction;
  const std::span<const int32_t> starts = game_.SlotStarts(player);
  const std::span<const int32_t> parents = game_.Parents(player);
  const std::span<double> policy = state_.policy[player];
  const std::span<double> regrets = state_.regrets[player];

  for (size_t decision = parents.size(); decision-- > 0;) {
    const int32_t first = starts[decision];
    const int32_t end = starts[decision + 1];
    double value = 0;
    for (int32_t slot = first; slot < end; ++slot) value += policy[slot] * utilities_[slot];
    utilities_[parents[decision]] += value;
    if (end - first == 1) continue;
    for (int32_t slot = first; slot < end; ++slot) {
      const double regret = utilities_[slot] - value;
      const double sum = regrets[slot] + regret;
      regrets[slot] =
          positive_discount * std::max(sum, 0.0) + negative_discount * std::min(sum, 0.0);
      policy[slot] = std::max(regrets[slot] + prediction * regret, 0.0);
    }
    Normalize(policy.subspan(first, end - first));
  }
}

PolicyTable Cfr::AveragePolicy() const {
  PolicyTable average = state_.plan_sums;
  for (Player player = 0; player < game_.players(); ++player) {
    average[player][0] = 1;
    NormalizeEach(game_.SlotStarts(player), average[player]);
  }
  return average;
}

}  // namespace agon
