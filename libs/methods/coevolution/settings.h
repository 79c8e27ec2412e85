#pragma once

// What a config means.

#include <string>
#include <vector>

#include "agon/v1/coevolution.pb.h"
#include "config/config_builder.h"
#include "games/predator_prey/arena.h"
#include "methods/coevolution/brain_file.h"

namespace agon::coevolution {

using Config = v1::CoevolutionConfig;

// Whether its game is the predator/prey world.
inline bool InArena(const Config& config) {
  return !config.has_game() || config.game() == kPredatorPreyGame;
}

// The keys that both sides have.
struct SideSettings {
  std::string brain;
  // False for the heuristic predator.
  bool has_weights = false;
  // Whether it has blocks.
  bool evolves = false;
  int population = 0;
  double sigma = 0;
  int learn_episodes = 0;
  int episodes = 0;
  // 0 without inheritance.
  int parents = 0;
  // In each of its episodes.
  int prey = 0;
};

SideSettings SettingsOf(const Config& config, Side side);

// Those that have a brain, and those that evolve.
std::vector<Side> Players(const Config& config);
std::vector<Side> EvolvingSides(const Config& config);

inline Side SideOfBlock(int block) { return kSides[block % 2]; }
inline Side SideAt(int index) { return index == 0 ? kPrey : kPredator; }

predator_prey::Rules RulesOf(const v1::ArenaConfig& world);
predator_prey::Rewards RewardsOf(const v1::RewardsConfig& rewards);
v1::ArenaConfig DefaultWorld();

// Only the keys that a generation's tasks read, so that a change to another reopens no stage.
Config TaskKeys(const Config& config);

// Whether the predators' probe needs a bundle's held-out prey.
bool ProbesPredators(const Config& config);

inline bool DrawsByNash(const Config& config) { return config.hall_of_fame().draw() == "nash"; }

// Refuses a file without a side for which the config has a brain.
absl::Status CheckHoldsEverySide(const Config& config, const BrainFile& file);

std::vector<ConfigFault> FindFaults(const v1::Config& whole);
// Refuses a world in which foods and predators often find no cell at the distances asked for.
std::vector<ConfigFault> FindLayoutFaults(const Config& config);

}  // namespace agon::coevolution
