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

// The keys that both sides have.
struct SideSettings {
  // Null for the heuristic predator.
  const BrainShape* shape = nullptr;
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

// Fails for the heuristic predator.
absl::StatusOr<const BrainShape*> ShapeOf(const Config& config, Side side);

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

bool ProbesPredators(const Config& config);

// Refuses weights for which the config has no place.
absl::Status CheckFits(const Config& config, const BrainFile& file);
// Refuses a file without a side for which the config has a brain.
absl::Status CheckHoldsEverySide(const Config& config, const BrainFile& file);

std::vector<ConfigFault> FindFaults(const v1::Config& whole);
// Refuses a world in which foods and predators often find no cell at the distances asked for.
std::vector<ConfigFault> FindLayoutFaults(const Config& config);

}  // namespace agon::coevolution
