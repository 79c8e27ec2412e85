#include "solvers/policy_values.h"

#include <algorithm>
#include <numeric>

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

PolicyValues Walk(const Game& game, const State& state, EvaluationQueue* policy,
                  const std::stop_token& stop) {
  PolicyValues values;
  if (const std::optional<Outcome> end = state.outcome()) {
    for (const Player player : {0, 1}) values.following[player] = end->ReturnFor(player);
    values.deviating = values.following;
    return values;
  }
  if (stop.stop_requested()) return values;
  std::vector<Action> actions;
  state.LegalActions(actions);
  std::vector<float> logits(EvaluationSize(game.info()));
  if (policy != nullptr) policy->EvaluateNow(state, logits);
  std::vector<float> shares(actions.size());
  for (size_t i = 0; i < actions.size(); ++i) shares[i] = logits[actions[i]];
  Softmax(shares);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);

  const Player mover = state.mover();
  values.deviating[mover] = -1;
  ForEachChild(state, actions, [&](size_t i, const State& child) {
    const PolicyValues later = Walk(game, child, policy, stop);
    const double share = shares[i] / total;
    for (const Player player : {0, 1}) values.following[player] += share * later.following[player];
    values.deviating[1 - mover] += share * later.deviating[1 - mover];
    values.deviating[mover] = std::max(values.deviating[mover], later.deviating[mover]);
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
