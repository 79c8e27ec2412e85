#include "solvers/sequence_form.h"

#include <algorithm>
#include <numeric>

namespace agon {

void SequenceForm::ToPlan(Player player, std::span<const double> policy,
                          std::span<double> plan) const {
  const std::span<const int32_t> starts = SlotStarts(player);
  const std::span<const int32_t> parents = Parents(player);
  plan[0] = 1;
  for (size_t decision = 0; decision < parents.size(); ++decision) {
    const double reach = plan[parents[decision]];
    for (int32_t slot = starts[decision]; slot < starts[decision + 1]; ++slot) {
      plan[slot] = reach * policy[slot];
    }
  }
}

absl::StatusOr<ExactValues> SequenceForm::Evaluate(PolicyTable policy,
                                                   const std::stop_token& stop) const {
  Plans plans = std::move(policy);
  for (Player player = 0; player < players(); ++player)
    ToPlan(player, plans[player], plans[player]);
  ExactValues result;
  for (Player player = 0; player < players(); ++player) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    std::vector<double> utilities(plans[player].size());
    Utilities(player, plans, utilities);
    result.values.push_back(
        std::inner_product(utilities.begin(), utilities.end(), plans[player].begin(), 0.0));
    result.best_response_values.push_back(BestResponseValue(player, utilities));
  }
  return result;
}

double SequenceForm::BestResponseValue(Player player, std::span<double> utilities) const {
  const std::span<const int32_t> starts = SlotStarts(player);
  const std::span<const int32_t> parents = Parents(player);
  for (size_t decision = parents.size(); decision-- > 0;) {
    utilities[parents[decision]] += std::ranges::max(
        utilities.subspan(starts[decision], starts[decision + 1] - starts[decision]));
  }
  return utilities[0];
}

}  // namespace agon
