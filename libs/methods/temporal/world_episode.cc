#include "methods/temporal/world_episode.h"

#include "base/random.h"

namespace agon::temporal {

WorldEpisode::WorldEpisode(const TemporalGame& game, Payment payment, EpisodeState state,
                           const PerAgent<double>& shaped_returns)
    : game_(&game), payment_(payment), state_(std::move(state)), ending_{shaped_returns} {
  BeginStep();
}

std::span<const Action> WorldEpisode::LegalActions() {
  game_->LegalActions(state_.state, agent_, legal_);
  return legal_;
}

Observation WorldEpisode::Observe() {
  features_.clear();
  game_->Observe(state_.state, agent_, features_);
  return {.features = features_};
}

std::span<const Payout> WorldEpisode::Play(Action action) {
  actions_[agent_] = action;
  fingerprint_ = Mix(fingerprint_ + action + 1);
  if (++agent_ < players()) return {};

  const StepResult step = game_->Step(state_, joint_action());
  ending_.last_step = step;
  for (int agent = 0; agent < players(); ++agent) {
    ending_.shaped_returns[agent] += step.shaped[agent];
    payouts_[agent] = {agent, step.Reward(agent, payment_), step.last};
  }
  BeginStep();
  return std::span(payouts_).first(players());
}

void WorldEpisode::BeginStep() {
  agent_ = 0;
  fingerprint_ = Mix(fingerprint_) ^ std::hash<std::string>()(state_.state);
  // Apart from the world's draws, which use the seed as it is. Each agent draws once.
  rng_ = Rng(Mix(~state_.seed) + Mix(state_.steps));
}

Strategies StrategiesOf(const Profile* profile) {
  Strategies strategies;
  for (size_t i = 0; profile != nullptr && i < profile->agents.size(); ++i) {
    strategies[i] = {.network = &profile->agents[i].network,
                     .greedy = profile->shape.trainer == Trainer::kIql};
  }
  return strategies;
}

Ending PlayEpisode(const TemporalGame& game, const Strategies& strategies, uint64_t seed,
                   const std::function<void(const WorldEpisode&)>& after_step) {
  Table table{std::make_unique<WorldEpisode>(game, Payment::kShaped, game.Start(seed))};
  const auto& episode = static_cast<const WorldEpisode&>(*table.episode);
  for (int agent = 0; agent < game.agents(); ++agent) {
    table.policies.push_back(std::make_shared<NetworkPolicy>(strategies[agent]));
  }
  if (after_step) {
    table.watcher = [&](Policy& /*chooser*/, Action /*action*/) {
      if (episode.player() == 0) after_step(episode);
    };
  }
  table.PlayOut();
  return episode.ending();
}

}  // namespace agon::temporal
