#pragma once

// Plays predator/prey episodes.

#include <memory>
#include <span>

#include "games/predator_prey/arena.h"
#include "nn/brain.h"

namespace agon {

// Chooses the actions of one slot, for one episode.
class Mind {
 public:
  virtual ~Mind() = default;

  virtual int Act(std::span<const float> observation, Rng& rng) = 0;

  // After each step that its slot took part in, whether or not it acted.
  virtual void Reward(double /*reward*/, bool /*last*/) {}
};

// It never learns. Prey sample their policy, and predators take its best action. `brain` must
// outlive it.
std::unique_ptr<Mind> FrozenMind(const Brain& brain);

std::unique_ptr<Mind> UniformMind(Side side);

// Sees each action, in the order in which the arena asks for them, and the end of each step.
class ArenaWatcher {
 public:
  virtual ~ArenaWatcher() = default;
  virtual void OnAction(int action) = 0;
  virtual void OnStep(const predator_prey::Arena& arena) = 0;
};

using Minds = std::vector<std::unique_ptr<Mind>>;

// Plays `arena` to its end. A null predator is the heuristic. Each slot has its own stream of
// chance from `seed`, so that changing one mind leaves the others' luck alone.
void PlayOut(predator_prey::Arena& arena, const Minds& prey, const Minds& predators, uint64_t seed,
             ArenaWatcher* watcher = nullptr);

}  // namespace agon
