#include "methods/temporal/rollouts.h"

#include <algorithm>

#include "base/random.h"

namespace agon::temporal {
namespace {

constexpr int kCarryFormatVersion = 1;

absl::Status CheckCarry(const v1::TemporalCarry& carry, const TemporalGame& game,
                        int environments) {
  if (carry.format_version() > kCarryFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat("carry format version ",
                                                      carry.format_version(),
                                                      " is newer than this build's; upgrade Agon"));
  }
  const auto is_environment = [&](const v1::TemporalCarry::Environment& environment) {
    return environment.state().size() == game.state_size() &&
           environment.agents_size() == game.agents();
  };
  const auto is_step = [&](const v1::TemporalCarry::Step& step) {
    return step.state().size() == game.state_size() && step.actions_size() == game.agents() &&
           step.rewards_size() == game.agents();
  };
  if (carry.environments_size() == environments && carry.replay_size() % environments == 0 &&
      std::ranges::all_of(carry.environments(), is_environment) &&
      std::ranges::all_of(carry.replay(), is_step)) {
    return absl::OkStatus();
  }
  return absl::DataLossError("the saved environments do not fit the game");
}

}  // namespace

Rollouts::Rollouts(const TemporalGame& game, Payment payment, int environments, uint64_t seed)
    : game_(game), payment_(payment), seed_(seed) {
  for (int i = 0; i < environments; ++i) environments_.push_back({StartEpisode()});
}

void Rollouts::Collect(const Strategies& strategies, int steps, v1::TemporalTrainResult& tally) {
  const size_t agents = game_.agents();
  // By environment, and then by agent.
  std::vector<NetworkPolicy> policies;
  const auto hidden_state_of = [&](size_t policy) -> std::vector<float>& {
    return environments_[policy / agents].hidden_states[policy % agents];
  };
  for (size_t i = 0; i < environments_.size() * agents; ++i) {
    const std::span<float> state = policies.emplace_back(strategies[i % agents]).hidden_state();
    if (hidden_state_of(i).size() == state.size())
      std::ranges::copy(hidden_state_of(i), state.begin());
  }
  for (int step = 0; step < steps; ++step) {
    for (size_t i = 0; i < environments_.size(); ++i) {
      Step(environments_[i].episode, std::span(policies).subspan(i * agents, agents), tally);
    }
  }
  for (size_t i = 0; i < policies.size(); ++i) {
    hidden_state_of(i).assign(policies[i].hidden_state().begin(), policies[i].hidden_state().end());
  }
}

void Rollouts::Step(WorldEpisode& episode, std::span<NetworkPolicy> policies,
                    v1::TemporalTrainResult& tally) {
  Experience& taken = experience_.emplace_back(episode.state().state);
  for (int i = 0; i < game_.agents(); ++i) {
    taken.actions[i] = policies[i].Act(episode);
    taken.probabilities[i] = policies[i].probability();
    for (const Payout& payout : episode.Play(taken.actions[i])) {
      taken.rewards[payout.player] = static_cast<float>(payout.reward);
    }
  }
  taken.last = episode.over();
  if (!taken.last) return;

  tally.set_episodes(tally.episodes() + 1);
  const Ending& ending = episode.ending();
  for (int i = 0; i < game_.agents(); ++i) {
    v1::TemporalTrainResult::Agent& sums = *tally.mutable_agents(i);
    sums.set_satisfied(sums.satisfied() + static_cast<int>(ending.last_step.satisfied[i]));
    sums.set_shaped_return(sums.shaped_return() + ending.shaped_returns[i]);
    std::ranges::fill(policies[i].hidden_state(), 0.0F);
  }
  episode = StartEpisode();
}

void Rollouts::Keep(size_t steps) {
  while (experience_.size() > steps * environments_.size()) experience_.pop_front();
}

v1::TemporalCarry Rollouts::Carry() const {
  const int agents = game_.agents();
  v1::TemporalCarry carry;
  carry.set_format_version(kCarryFormatVersion);
  carry.set_episodes_started(episodes_started_);
  for (const Running& environment : environments_) {
    v1::TemporalCarry::Environment& saved = *carry.add_environments();
    saved.set_seed(environment.episode.state().seed);
    saved.set_steps(environment.episode.state().steps);
    saved.set_state(environment.episode.state().state);
    for (int i = 0; i < agents; ++i) {
      v1::TemporalCarry::Agent& agent = *saved.add_agents();
      agent.mutable_memory()->Add(environment.hidden_states[i].begin(),
                                  environment.hidden_states[i].end());
      agent.set_shaped_return(environment.episode.ending().shaped_returns[i]);
    }
  }
  for (const Experience& step : experience_) {
    v1::TemporalCarry::Step& saved = *carry.add_replay();
    saved.set_state(step.state);
    saved.mutable_actions()->Add(step.actions.begin(), step.actions.begin() + agents);
    saved.mutable_rewards()->Add(step.rewards.begin(), step.rewards.begin() + agents);
    saved.set_last(step.last);
  }
  return carry;
}

absl::Status Rollouts::RestoreCarry(const v1::TemporalCarry& carry) {
  AGON_RETURN_IF_ERROR(CheckCarry(carry, game_, environments()));
  episodes_started_ = carry.episodes_started();
  environments_.clear();
  for (const v1::TemporalCarry::Environment& saved : carry.environments()) {
    PerAgent<std::vector<float>> hidden_states;
    PerAgent<double> shaped_returns{};
    for (int i = 0; i < game_.agents(); ++i) {
      const v1::TemporalCarry::Agent& agent = saved.agents(i);
      hidden_states[i].assign(agent.memory().begin(), agent.memory().end());
      shaped_returns[i] = agent.shaped_return();
    }
    const EpisodeState state{saved.seed(), saved.steps(), saved.state()};
    environments_.push_back({{game_, payment_, state, shaped_returns}, std::move(hidden_states)});
  }
  experience_.clear();
  for (const v1::TemporalCarry::Step& saved : carry.replay()) {
    Experience& step = experience_.emplace_back(saved.state());
    std::ranges::copy(saved.actions(), step.actions.begin());
    std::ranges::copy(saved.rewards(), step.rewards.begin());
    step.last = saved.last();
  }
  return absl::OkStatus();
}

WorldEpisode Rollouts::StartEpisode() {
  return {game_, payment_, game_.Start(DeriveSeed(seed_, "episode", episodes_started_++))};
}

}  // namespace agon::temporal
