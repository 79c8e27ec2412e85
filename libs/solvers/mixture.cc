#include "solvers/mixture.h"

#include "base/status.h"
#include "solvers/sequence_form.h"

namespace agon {

absl::StatusOr<PolicyTable> MergeMixture(const TabularGame& game, const TableMixture& mixture) {
  if (mixture[0].size() == 1 && mixture[1].size() == 1) {
    return PolicyTable{mixture[0][0].slots, mixture[1][0].slots};
  }
  const auto* form = dynamic_cast<const SequenceForm*>(&game);
  if (form == nullptr) {
    return absl::ResourceExhaustedError(
        "a mixture remembers which policy it drew, which this game's tables cannot");
  }
  // A mixture's realisation plan is the mean of its policies' plans.
  PolicyTable merged(mixture.size());
  for (Player player = 0; player < std::ssize(mixture); ++player) {
    std::vector<double>& mean_plan = merged[player];
    mean_plan.resize(game.SlotStarts(player).back());
    std::vector<double> plan(mean_plan.size());
    for (const auto& [weight, slots] : mixture[player]) {
      form->ToPlan(player, slots, plan);
      for (size_t slot = 0; slot < plan.size(); ++slot) mean_plan[slot] += weight * plan[slot];
    }
    NormalizeEach(game.SlotStarts(player), mean_plan);
    mean_plan[0] = 1;
  }
  return merged;
}

absl::StatusOr<ExactValues> EvaluateMixture(const TabularGame& game, const TableMixture& mixture,
                                            const std::stop_token& stop) {
  if (absl::StatusOr<PolicyTable> merged = MergeMixture(game, mixture); merged.ok()) {
    return game.Evaluate(*std::move(merged), stop);
  }
  ExactValues mean{.values = {0, 0}, .best_response_values = {0, 0}, .upper_bound = true};
  for (const WeightedTable& first : mixture[0]) {
    for (const WeightedTable& second : mixture[1]) {
      AGON_ASSIGN_OR_RETURN(const ExactValues pair,
                            game.Evaluate({first.slots, second.slots}, stop));
      const double weight = first.weight * second.weight;
      for (size_t player = 0; player < mixture.size(); ++player) {
        mean.values[player] += weight * pair.values[player];
        mean.best_response_values[player] += weight * pair.best_response_values[player];
      }
    }
  }
  return mean;
}

}  // namespace agon
