#pragma once

#include <memory>
#include <vector>

#include "games/predator_prey/senses.h"
#include "methods/coevolution/brain.h"
#include "play/policy.h"

namespace agon::coevolution {

// The players are the prey and then the predators, and a side is a seat. Each player has its own
// stream of luck from the arena's seed, so that changing one policy leaves the others' alone.
class ArenaEpisode final : public Episode {
 public:
  explicit ArenaEpisode(predator_prey::Arena arena);

  Player player() const override { return arena_.mover(); }
  std::span<const Action> LegalActions() override;
  Observation Observe() override;
  Rng& rng() override { return luck_[player()]; }

  int players() const override { return static_cast<int>(luck_.size()); }
  bool over() const override { return arena_.over(); }
  std::span<const Payout> Play(Action action) override;
  int SeatOf(Player player) const override { return player < prey() ? kPrey : kPredator; }
  // The share of the prey that succeeded or, for the predators, that were killed.
  double ReturnOf(int seat) const override;
  // Every seed lays the arena out anew.
  uint64_t Fingerprint() const override { return fingerprint_; }
  uint64_t LuckSeed() const override { return arena_.seed(); }

  const predator_prey::Arena& arena() const { return arena_; }
  int prey() const { return static_cast<int>(senses_.size()); }

 private:
  predator_prey::Arena arena_;
  uint64_t fingerprint_;
  std::vector<predator_prey::PreySenses> senses_;
  std::vector<Rng> luck_;
  std::array<float, predator_prey::kPreyInputs> prey_observation_{};
  std::array<float, predator_prey::kPredatorInputs> predator_observation_{};
  std::vector<Payout> payouts_;
};

// It plays only in an ArenaEpisode, all of which it sees.
std::unique_ptr<Policy> HeuristicPredator();

}  // namespace agon::coevolution
