#include "methods/coevolution/arena_episode.h"

#include <algorithm>

#include "base/random.h"

namespace agon::coevolution {
namespace {

constexpr std::array<Action, predator_prey::kPredatorActions> kEveryAction = {0, 1, 2, 3, 4};

class Heuristic final : public Policy {
 public:
  Action Act(Turn& turn) override {
    const auto& episode = static_cast<const ArenaEpisode&>(turn);
    return HeuristicAction(episode.arena(), turn.player() - episode.prey(), turn.rng());
  }
};

}  // namespace

ArenaEpisode::ArenaEpisode(predator_prey::Arena arena)
    : arena_(std::move(arena)), fingerprint_(arena_.seed()), senses_(arena_.prey().size()) {
  for (const Side side : kSides) {
    const size_t count = side == kPrey ? arena_.prey().size() : arena_.predators().size();
    for (size_t i = 0; i < count; ++i)
      luck_.emplace_back(DeriveSeed(arena_.seed(), NameOf(side), i));
  }
}

std::span<const Action> ArenaEpisode::LegalActions() {
  return std::span(kEveryAction)
      .first(player() < prey() ? predator_prey::kPreyActions : predator_prey::kPredatorActions);
}

Observation ArenaEpisode::Observe() {
  if (player() < prey()) {
    prey_observation_ = senses_[player()].Observe(arena_, player());
    return {prey_observation_};
  }
  predator_observation_ = ObserveAsPredator(
      arena_.rules(), arena_.predators()[player() - prey()].cell, arena_.living(), arena_.step());
  return {predator_observation_};
}

std::span<const Payout> ArenaEpisode::Play(Action action) {
  fingerprint_ = Mix(fingerprint_ + action + 1);
  if (!arena_.Act(action)) return {};
  payouts_.clear();
  for (Player paid = 0; paid < prey(); ++paid) {
    const predator_prey::Prey& body = arena_.prey()[paid];
    if (body.steps == arena_.step()) payouts_.push_back({paid, body.reward, !body.playing()});
  }
  for (Player paid = prey(); paid < players(); ++paid) {
    payouts_.push_back({paid, arena_.predators()[paid - prey()].reward, arena_.over()});
  }
  return payouts_;
}

double ArenaEpisode::ReturnOf(int seat) const {
  const auto fate = seat == kPrey ? predator_prey::Fate::kSuccess : predator_prey::Fate::kKilled;
  return static_cast<double>(std::ranges::count(arena_.prey(), fate, &predator_prey::Prey::fate)) /
         prey();
}

std::unique_ptr<Policy> HeuristicPredator() { return std::make_unique<Heuristic>(); }

}  // namespace agon::coevolution
