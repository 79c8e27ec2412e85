#include "solvers/policy_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "games/chance.h"
#include "math/softmax.h"

namespace agon {
namespace {

// Calls `visit` with each action's place among the legal ones, and the position that it leads to.
template <typename Visit>
void ForEachChild(const State& state, std::span<const Action> actions, const Visit& visit) {
  const std::unique_ptr<State> child = state.Clone();
  for (size_t i = 0; i < actions.size(); ++i) {
    child->CopyFrom(state);
    child->Play(actions[i]);
    visit(i, *child);
  }
}

void Count(const State& state, int64_t limit, int64_t& count) {
  if (state.outcome() || count > limit) return;
  ++count;
  std::vector<Action> actions;
  state.LegalActions(actions);
  ForEachChild(state, actions, [&](size_t, const State& child) { Count(child, limit, count); });
}

std::vector<double> MoveProbabilities(const Game& game, const State& state,
                                      std::span<const Action> actions, EvaluationQueue* policy) {
  if (ChanceMoves(state)) return ChanceProbabilities(state, actions);
  std::vector<float> logits(EvaluationSize(game.info()));
  if (policy != nullptr) policy->EvaluateNow({&state, actions, logits});
  std::vector<float> shares(actions.size());
  for (size_t i = 0; i < actions.size(); ++i) shares[i] = logits[actions[i]];
  Softmax(shares);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<double> probabilities(shares.begin(), shares.end());
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

PolicyValues Walk(const Game& game, const State& state, EvaluationQueue* policy,
                  const std::stop_token& stop) {
  if (state.outcome()) return {.following = state.Returns(), .deviating = state.Returns()};
  PolicyValues values;
  if (stop.stop_requested()) return values;
  std::vector<Action> actions;
  state.LegalActions(actions);
  const std::vector<double> probabilities = MoveProbabilities(game, state, actions, policy);

  const Player mover = state.mover();
  if (mover != kChance) values.deviating[mover] = -HUGE_VAL;
  ForEachChild(state, actions, [&](size_t i, const State& child) {
    const PolicyValues later = Walk(game, child, policy, stop);
    for (Player player = 0; player < game.info().players; ++player) {
      values.following[player] += probabilities[i] * later.following[player];
      double& deviating = values.deviating[player];
      deviating = player == mover ? std::max(deviating, later.deviating[player])
                                  : deviating + probabilities[i] * later.deviating[player];
    }
  });
  return values;
}

}  // namespace

std::optional<int64_t> TreeSize(const Game& game, int64_t limit) {
  int64_t count = 0;
  Count(*game.NewState(), limit, count);
  return count <= limit ? std::optional(count) : std::nullopt;
}

absl::StatusOr<PolicyValues> SolvePolicy(const Game& game, EvaluationQueue* policy,
                                         const std::stop_token& stop) {
  const PolicyValues values = Walk(game, *game.NewState(), policy, stop);
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  return values;
}

}  // namespace agon
