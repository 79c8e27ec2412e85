#include "methods/world_episode.h"

#include "absl/strings/str_cat.h"
#include "base/random.h"

namespace agon {
namespace {

class WorldEnvironment final : public Environment {
 public:
  WorldEnvironment(std::string_view name, TemporalGame game, Payment payment)
      : Environment(
            {.name = absl::StrCat(name, " ", game.Terms(payment)),
             .seats = game.agents(),
             .payoffs = {game.ReturnRange(payment).first, game.ReturnRange(payment).second}}),
        game_(std::move(game)),
        payment_(payment) {}

  std::vector<std::unique_ptr<Episode>> StartAlike(int count, int /*opening_moves*/,
                                                   uint64_t seed) const override {
    std::vector<std::unique_ptr<Episode>> episodes(count);
    for (std::unique_ptr<Episode>& episode : episodes) {
      episode = std::make_unique<WorldEpisode>(game_, payment_, game_.Start(seed));
    }
    return episodes;
  }

 private:
  TemporalGame game_;
  Payment payment_;
};

}  // namespace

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

std::unique_ptr<Environment> EnvironmentOf(std::string_view name, TemporalGame game,
                                           Payment payment) {
  return std::make_unique<WorldEnvironment>(name, std::move(game), payment);
}

}  // namespace agon
