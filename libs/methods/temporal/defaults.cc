#include "methods/temporal/defaults.h"

#include <algorithm>
#include <cmath>

#include "games/worlds/matrix_presets.h"
#include "solvers/worlds/markov_model.h"

namespace agon::temporal {
namespace {

// With more, a step of mirror descent costs far more than PPO's update.
constexpr int64_t kMostStatesByDefault = 30'000;
// An update's steps of mirror descent together visit about this many states.
constexpr int64_t kStatesPerUpdate = 7000;
constexpr int kLeastStepsPerUpdate = 2048;

// Whether one agent's gain in a matrix game is never the other's too. Only then are the equilibria
// bound to be mixed where PPO's updates go round in circles.
bool PaysRivals(const MarkovModel& model) {
  return std::ranges::none_of(model.pays, [&](const MarkovModel::Pay& one) {
    return std::ranges::any_of(model.pays, [&](const MarkovModel::Pay& other) {
      return one.last[0] > other.last[0] && one.last[1] > other.last[1];
    });
  });
}

v1::TemporalConfig AdviceForMatrix() {
  v1::TemporalConfig advice;
  advice.set_gamma(0.5);
  v1::IppoConfig& ippo = *advice.mutable_ippo();
  ippo.set_exact_iterations(100);
  ippo.set_kl_weight(1);
  ippo.set_magnet_weight(0.2);
  ippo.set_magnet_rate(0.04);
  ippo.set_entropy_weight(0);
  ippo.set_learning_rate(0.003);
  return advice;
}

v1::TemporalConfig AdviceForWorld(const v1::TemporalConfig& plain, int64_t states) {
  v1::TemporalConfig advice;
  v1::IppoConfig& ippo = *advice.mutable_ippo();
  ippo.set_exact_iterations(static_cast<int>(std::clamp<int64_t>(kStatesPerUpdate / states, 1, 6)));
  // With few steps, they must be long, and the magnet weak.
  const bool small = ippo.exact_iterations() > 1;
  ippo.set_kl_weight(small ? 0.1 : 0.05);
  ippo.set_magnet_weight(small ? 0.4 : 0.02);
  ippo.set_magnet_rate(small ? 0.05 : 0.02);
  ippo.set_entropy_weight(small ? 0.001 : 0.003);
  ippo.set_learning_rate(0.01);
  ippo.set_minibatches(8);
  // A run of some hundreds of updates is long enough, and larger ones teach the networks better.
  constexpr int64_t kEnoughUpdates = 400;
  const int64_t steps =
      std::min<int64_t>(kLeastStepsPerUpdate, plain.total_timesteps() / kEnoughUpdates);
  advice.set_num_envs(std::max(plain.num_envs(), static_cast<int>(steps / plain.rollout_steps())));
  if (advice.num_envs() * plain.rollout_steps() < 2 * ippo.minibatches()) ippo.clear_minibatches();
  return advice;
}

void PayRewardsAlone(int agents, v1::TemporalConfig& written) {
  // Enough to leave some records.
  constexpr int kEpisodes = 100;
  if (!written.has_reward()) written.set_reward("payoff");
  if (!written.satisfaction().has_episodes())
    written.mutable_satisfaction()->set_episodes(kEpisodes);
  if (!written.objectives().empty()) return;
  for (int agent = 0; agent < agents; ++agent) written.add_objectives(kNoObjective);
}

}  // namespace

void DeriveDefaults(const v1::TemporalConfig& plain, v1::TemporalConfig& written) {
  const Setup setup = MakeSetup(plain).value();
  if (const WorldInfo& world = setup.game.world().info(); HasOnlyRewards(world)) {
    PayRewardsAlone(world.agents(), written);
    return;
  }
  const v1::IppoConfig& ippo = plain.ippo();
  const bool ruled_out = plain.trainer() != "ippo" || plain.gamma() == 1 ||
                         (ippo.has_kl_weight() && ippo.kl_weight() == 0);
  if (ruled_out || ippo.has_exact_iterations() || !setup.game.world().info().enumerable) return;
  const absl::StatusOr<MarkovModel> model =
      BuildMarkovModel(setup.game, setup.paid, kMostStatesByDefault);
  if (!model.ok()) return;
  const bool matrix = IsMatrixGame(plain.game());
  if (matrix && (plain.reward() != "payoff" || !PaysRivals(*model))) return;

  v1::TemporalConfig advice =
      matrix ? AdviceForMatrix() : AdviceForWorld(plain, std::ssize(model->states));
  advice.mutable_ippo()->set_final_entropy_weight(0);
  advice.mutable_ippo()->set_anneal_learning_rate(true);
  advice.MergeFrom(written);
  written = std::move(advice);
}

}  // namespace agon::temporal
