#include "methods/coevolution/settings.h"

namespace agon::coevolution {
namespace {

template <typename Section>
SideSettings Read(const Section& section, bool frozen, int prey) {
  const bool heuristic = section.brain() == "heuristic";
  const bool inherits = section.inheritance() && section.learn_episodes() > 0;
  return {.brain = section.brain(),
          .has_weights = !heuristic,
          .evolves = !heuristic && !frozen,
          .population = section.population(),
          .sigma = section.sigma(),
          .learn_episodes = section.learn_episodes(),
          .episodes = section.episodes(),
          .parents = inherits ? section.elite_count() : 0,
          .prey = prey};
}

}  // namespace

SideSettings SettingsOf(const Config& config, Side side) {
  const bool frozen = config.frozen_side() == NameOf(side);
  return side == kPrey ? Read(config.prey(), frozen, 1)
                       : Read(config.predator(), frozen,
                              InArena(config) ? config.predator().prey_per_episode() : 1);
}

std::vector<Side> Players(const Config& config) {
  std::vector<Side> sides(kSides.begin(), kSides.end());
  std::erase_if(sides, [&](Side side) { return !SettingsOf(config, side).has_weights; });
  return sides;
}

std::vector<Side> EvolvingSides(const Config& config) {
  std::vector<Side> sides = Players(config);
  std::erase_if(sides, [&](Side side) { return !SettingsOf(config, side).evolves; });
  return sides;
}

predator_prey::Rules RulesOf(const v1::ArenaConfig& world) {
  return {.size = world.size(),
          .max_steps = world.max_steps(),
          .foods = world.foods(),
          .foods_to_win = world.foods_to_win(),
          .food_spacing = world.food_spacing(),
          .food_distance = world.food_distance(),
          .satiety = world.satiety(),
          .satiety_per_step = world.satiety_per_step(),
          .satiety_per_food = world.satiety_per_food(),
          .health = world.health(),
          .health_per_food = world.health_per_food(),
          .predators = world.predators(),
          .predator_distance = world.predator_distance(),
          .predator_speed = world.predator_speed(),
          .detection_radius = world.detection_radius(),
          .damage_radius = world.damage_radius(),
          .damage = world.damage(),
          .widest_damage_radius = world.widest_damage_radius()};
}

predator_prey::Rewards RewardsOf(const v1::RewardsConfig& rewards) {
  return {.step = rewards.step(),
          .approach = rewards.approach(),
          .food = rewards.food(),
          .healing = rewards.healing(),
          .first_visit = rewards.first_visit(),
          .backtrack = rewards.backtrack(),
          .wall = rewards.wall(),
          .evasion = rewards.evasion(),
          .danger = rewards.danger(),
          .damage = rewards.damage(),
          .death = rewards.death(),
          .predator_kill = rewards.predator_kill(),
          .predator_near = rewards.predator_near(),
          .predator_step = rewards.predator_step()};
}

v1::ArenaConfig DefaultWorld() {
  v1::ArenaConfig world;
  SetDefaults(world);
  return world;
}

Config TaskKeys(const Config& config) {
  Config keys;
  if (!InArena(config)) keys.set_game(config.game());
  *keys.mutable_prey() = config.prey();
  *keys.mutable_predator() = config.predator();
  keys.mutable_predator()->clear_pretrain_agreement();
  keys.mutable_predator()->clear_pretrain_max_batches();
  *keys.mutable_ppo() = config.ppo();
  // A stored config that lacks this key gains it on a resume, which must not count as a change.
  if (!config.ppo().whole_episodes()) keys.mutable_ppo()->clear_whole_episodes();
  *keys.mutable_world() = config.world();
  *keys.mutable_rewards() = config.rewards();
  return keys;
}

bool ProbesPredators(const Config& config) {
  return InArena(config) && config.probe().predator() && config.probe().every() > 0 &&
         SettingsOf(config, kPredator).evolves;
}

absl::Status CheckHoldsEverySide(const Config& config, const BrainFile& file) {
  for (const Side side : Players(config)) {
    if (file.sides[side]) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the model holds no ", NameOf(side), "; name a run without a side"));
  }
  return absl::OkStatus();
}

}  // namespace agon::coevolution
