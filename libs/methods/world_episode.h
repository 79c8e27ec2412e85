#pragma once

#include <memory>
#include <vector>

#include "games/worlds/temporal_game.h"
#include "play/episode.h"

// Episodes of games with simultaneous moves.

namespace agon {

// How an episode stands after its last step.
struct Ending {
  PerAgent<double> shaped_returns{};
  StepResult last_step;

  double Return(int agent, Payment payment) const {
    return payment == Payment::kShaped ? shaped_returns[agent] : last_step.Reward(agent, payment);
  }
};

// The agents choose in order, and the step is taken once the last has. An agent's luck comes from
// the episode's seed, the step and the agent alone.
class WorldEpisode final : public Episode {
 public:
  // `shaped_returns` are those of the steps that led to `state`.
  WorldEpisode(const TemporalGame& game, Payment payment, EpisodeState state,
               const PerAgent<double>& shaped_returns = {});

  Player player() const override { return agent_; }
  std::span<const Action> LegalActions() override;
  Observation Observe() override;
  Rng& rng() override { return rng_; }

  int players() const override { return game_->agents(); }
  bool over() const override { return ending_.last_step.last; }
  std::span<const Payout> Play(Action action) override;
  double ReturnOf(int seat) const override { return ending_.Return(seat, payment_); }

  uint64_t Fingerprint() const override { return fingerprint_; }
  uint64_t LuckSeed() const override { return state_.seed; }

  const EpisodeState& state() const { return state_; }
  const Ending& ending() const { return ending_; }
  // Between steps: the actions of the last.
  std::span<const int> joint_action() const { return std::span(actions_).first(players()); }

 private:
  void BeginStep();

  const TemporalGame* game_;
  Payment payment_;
  EpisodeState state_;
  Ending ending_;
  uint64_t fingerprint_ = 0;
  int agent_ = 0;
  Rng rng_{0};
  PerAgent<int> actions_{};
  PerAgent<Payout> payouts_{};
  std::vector<Action> legal_;
  Features features_;
};

// `name` is the world's, with its options.
std::unique_ptr<Environment> EnvironmentOf(std::string_view name, TemporalGame game,
                                           Payment payment);

}  // namespace agon
