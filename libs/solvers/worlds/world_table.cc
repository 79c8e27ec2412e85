#include "solvers/worlds/world_table.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "fmt/format.h"
#include "solvers/decision_list.h"
#include "solvers/worlds/backward_induction.h"
#include "solvers/worlds/belief_response.h"
#include "solvers/worlds/observability.h"

namespace agon {
namespace {

// Such as "sees 3 17 40=0.5", and then " may 0 2" if some action is not legal.
std::string ObservationKey(Features features, std::span<const Action> legal, int actions) {
  std::ranges::sort(features, {}, &Feature::index);
  std::string key = "sees";
  for (const Feature& feature : features) {
    if (feature.value == 0) continue;
    absl::StrAppend(&key, " ", feature.index);
    if (feature.value != 1) key += fmt::format("={}", feature.value);
  }
  if (std::ssize(legal) < actions) absl::StrAppend(&key, " may ", absl::StrJoin(legal, " "));
  return key;
}

}  // namespace

class WorldTable::Listed final : public WithDecisionLists<WorldTable> {
 public:
  Listed(const TemporalGame& game, Payment payment, MarkovModel model)
      : WithDecisionLists(game.agents()) {
    model_ = std::move(model);
    terms_ = game.Terms(payment);
    horizon_ = game.horizon();
    size_t stride = 1;
    for (int agent = 0; agent < game.agents(); ++agent) {
      choices_.push_back(ListChoices(game, agent));
      choices_.back().stride = stride;
      stride *= game.actions(agent);
    }
  }

 private:
  Choices ListChoices(const TemporalGame& game, int agent) {
    Choices choices{.actions = static_cast<size_t>(game.actions(agent))};
    DecisionList& list = decisions(agent);
    std::map<std::vector<double>, int32_t> slip_numbers;
    for (const std::string& state : model_.states) {
      DecisionList::Entry entry;
      game.Observe(state, agent, entry.features);
      game.LegalActions(state, agent, entry.legal);
      entry.key = ObservationKey(entry.features, entry.legal, game.actions(agent));
      const std::optional<int32_t> known = list.NumberOf(entry.key);
      if (!known) std::ranges::copy(entry.legal, std::back_inserter(choices.action_of));
      choices.decision_of.push_back(known ? *known : list.Add(std::move(entry)));

      const auto [slip, is_new] =
          slip_numbers.try_emplace(SlipMatrix(game, state, agent), slip_numbers.size());
      if (is_new) choices.slips.push_back(slip->first);
      choices.slip_of.push_back(slip->second);
    }
    choices.slot_starts = list.slot_starts();
    return choices;
  }
};

std::vector<double> Choices::Taken(std::span<const double> policy) const {
  std::vector<double> taken(decision_of.size() * actions);
  for (size_t state = 0; state < decision_of.size(); ++state) {
    const auto [first, count] = SlotsIn(state);
    for (int32_t slot = first; slot < first + count; ++slot) {
      const std::span<const double> effect = EffectOf(slot, state);
      for (size_t action = 0; action < actions; ++action) {
        taken[state * actions + action] += policy[slot] * effect[action];
      }
    }
  }
  return taken;
}

absl::StatusOr<std::unique_ptr<WorldTable>> WorldTable::Of(const TemporalGame& game,
                                                           Payment payment, int64_t max_states,
                                                           const std::stop_token& stop) {
  AGON_ASSIGN_OR_RETURN(MarkovModel model, BuildMarkovModel(game, payment, max_states, stop));
  return std::make_unique<Listed>(game, payment, std::move(model));
}

absl::StatusOr<ExactValues> WorldTable::Evaluate(PolicyTable policy,
                                                 const std::stop_token& stop) const {
  Behaviours behaviours;
  for (int agent = 0; agent < players(); ++agent) {
    behaviours.push_back(choices_[agent].Taken(policy[agent]));
  }
  AGON_ASSIGN_OR_RETURN(ExactValues result, SolveBackwards(*this, behaviours, stop));
  for (int agent = 0; agent < players(); ++agent) {
    if (AlwaysKnowsTheState(*this, agent)) continue;
    const std::optional<double> value = BestResponseByBeliefs(*this, behaviours, agent);
    result.best_response_values[agent] = value.value_or(result.best_response_values[agent]);
    result.upper_bound = result.upper_bound || !value;
  }
  return result;
}

}  // namespace agon
