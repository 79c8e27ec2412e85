#include "solvers/tabular_game.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"
#include "games/hidden/phantom.h"
#include "solvers/game_walk.h"
#include "solvers/listed_tree.h"
#include "solvers/phantom/phantom_form.h"
#include "solvers/position_graph.h"

namespace agon {

double ExactValues::NashConv() const {
  double sum = 0;
  for (size_t i = 0; i < values.size(); ++i)
    sum += std::max(0.0, best_response_values[i] - values[i]);
  return sum;
}

absl::StatusOr<std::unique_ptr<TabularGame>> EnumerateGame(std::shared_ptr<const Game> game,
                                                           int64_t max_states,
                                                           const std::stop_token& stop) {
  if (auto phantom = std::dynamic_pointer_cast<const PhantomGame>(game)) {
    return MakePhantomForm(std::move(phantom));
  }
  // Counting takes little memory, so a large game is refused before any is spent on listing it.
  AGON_ASSIGN_OR_RETURN(const int64_t states, CountStates(*game, max_states, stop));
  if (game->info().hidden_information) return ListTree(std::move(game), states);
  return ListPositions(std::move(game), states);
}

std::string DecisionKey(const Game& game, const State& state, std::span<const Action> history) {
  std::string key = state.InformationState(state.mover());
  if (!key.empty()) return key;
  key = "start";
  for (const Action action : history) absl::StrAppend(&key, " ", game.ActionName(action));
  return key;
}

PolicyTable UniformTable(const TabularGame& game) {
  PolicyTable table(game.players());
  for (Player player = 0; player < game.players(); ++player) {
    table[player].assign(game.SlotStarts(player).back(), 1);
    NormalizeEach(game.SlotStarts(player), table[player]);
  }
  return table;
}

absl::StatusOr<PolicyTable> Tabulate(const TabularGame& game, ActionWeights weigh,
                                     const std::stop_token& stop) {
  PolicyTable table = UniformTable(game);
  for (Player player = 0; player < game.players(); ++player) {
    game.ForEachDecision(player, [&](const Decision& decision) {
      if (decision.legal.size() == 1 || stop.stop_requested()) return;
      const auto slots =
          std::span(table[player]).subspan(decision.first_slot, decision.legal.size());
      weigh(decision, slots);
      Normalize(slots);
    });
  }
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  return table;
}

void Normalize(std::span<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) {
    weight = total == 0 ? 1 / static_cast<double>(weights.size()) : weight / total;
  }
}

void NormalizeEach(std::span<const int32_t> slot_starts, std::span<double> slots) {
  for (size_t i = 0; i + 1 < slot_starts.size(); ++i) {
    Normalize(slots.subspan(slot_starts[i], slot_starts[i + 1] - slot_starts[i]));
  }
}

}  // namespace agon
