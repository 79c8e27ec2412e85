#include "methods/temporal/rollouts.h"

#include <algorithm>

#include "base/random.h"
#include "schedule/plan.h"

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
    : game_(game), payment_(payment), seed_(seed), environments_(environments) {
  for (Environment& environment : environments_) environment = StartEpisode();
}

void Rollouts::Collect(Players& players, int steps, v1::TemporalTrainResult& tally) {
  const int agents = game_.agents();
  for (int step = 0; step < steps; ++step) {
    for (Environment& environment : environments_) {
      Experience& taken = experience_.emplace_back(
          environment.episode.state, players.Choose(environment.episode, environment.memories));
      const StepResult result =
          game_.Step(environment.episode, std::span(taken.choices.actions).first(agents));
      taken.last = result.last;
      for (int i = 0; i < agents; ++i) {
        taken.rewards[i] = static_cast<float>(result.Reward(i, payment_));
        environment.shaped_returns[i] += result.shaped[i];
      }
      if (!result.last) continue;
      tally.set_episodes(tally.episodes() + 1);
      for (int i = 0; i < agents; ++i) {
        v1::TemporalTrainResult::Agent& sums = *tally.mutable_agents(i);
        sums.set_satisfied(sums.satisfied() + static_cast<int>(result.satisfied[i]));
        sums.set_shaped_return(sums.shaped_return() + environment.shaped_returns[i]);
      }
      environment = StartEpisode();
    }
  }
}

void Rollouts::Keep(size_t steps) {
  while (experience_.size() > steps * environments_.size()) experience_.pop_front();
}

std::string Rollouts::SerializeCarry() const {
  const int agents = game_.agents();
  v1::TemporalCarry carry;
  carry.set_format_version(kCarryFormatVersion);
  carry.set_episodes_started(episodes_started_);
  for (const Environment& environment : environments_) {
    v1::TemporalCarry::Environment& saved = *carry.add_environments();
    saved.set_seed(environment.episode.seed);
    saved.set_steps(environment.episode.steps);
    saved.set_state(environment.episode.state);
    for (int i = 0; i < agents; ++i) {
      v1::TemporalCarry::Agent& agent = *saved.add_agents();
      agent.mutable_memory()->Add(environment.memories[i].begin(), environment.memories[i].end());
      agent.set_shaped_return(environment.shaped_returns[i]);
    }
  }
  for (const Experience& step : experience_) {
    v1::TemporalCarry::Step& saved = *carry.add_replay();
    saved.set_state(step.state);
    saved.mutable_actions()->Add(step.choices.actions.begin(),
                                 step.choices.actions.begin() + agents);
    saved.mutable_rewards()->Add(step.rewards.begin(), step.rewards.begin() + agents);
    saved.set_last(step.last);
  }
  return carry.SerializeAsString();
}

absl::Status Rollouts::RestoreCarry(const std::string& bytes) {
  AGON_ASSIGN_OR_RETURN(const auto carry, Unpack<v1::TemporalCarry>(bytes));
  AGON_RETURN_IF_ERROR(CheckCarry(carry, game_, environments()));
  episodes_started_ = carry.episodes_started();
  environments_.clear();
  for (const v1::TemporalCarry::Environment& saved : carry.environments()) {
    Environment& environment =
        environments_.emplace_back(Episode{saved.seed(), saved.steps(), saved.state()});
    for (int i = 0; i < game_.agents(); ++i) {
      const v1::TemporalCarry::Agent& agent = saved.agents(i);
      environment.memories[i].assign(agent.memory().begin(), agent.memory().end());
      environment.shaped_returns[i] = agent.shaped_return();
    }
  }
  experience_.clear();
  for (const v1::TemporalCarry::Step& saved : carry.replay()) {
    Experience& step = experience_.emplace_back(saved.state());
    std::ranges::copy(saved.actions(), step.choices.actions.begin());
    std::ranges::copy(saved.rewards(), step.rewards.begin());
    step.last = saved.last();
  }
  return absl::OkStatus();
}

Rollouts::Environment Rollouts::StartEpisode() {
  return {game_.Start(DeriveSeed(seed_, "episode", episodes_started_++))};
}

}  // namespace agon::temporal
