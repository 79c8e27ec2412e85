#include "methods/coevolution/settings.h"

namespace agon::coevolution {
namespace {

template <typename Section>
SideSettings Read(const Section& section, Side side, bool frozen, int prey) {
  const bool heuristic = section.brain() == "heuristic";
  const bool inherits = section.inheritance() && section.learn_episodes() > 0;
  return {.shape = heuristic ? nullptr : &BrainShape::Of(side, section.brain() == "recurrent"),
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
  return side == kPrey
             ? Read(config.prey(), side, frozen, 1)
             : Read(config.predator(), side, frozen, config.predator().prey_per_episode());
}

absl::StatusOr<const BrainShape*> ShapeOf(const Config& config, Side side) {
  if (const BrainShape* shape = SettingsOf(config, side).shape) return shape;
  return absl::InvalidArgumentError("the heuristic predator has no weights");
}

std::vector<Side> Players(const Config& config) {
  std::vector<Side> sides(kSides.begin(), kSides.end());
  std::erase_if(sides, [&](Side side) { return SettingsOf(config, side).shape == nullptr; });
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
          .damage = world.damage()};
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
  *keys.mutable_prey() = config.prey();
  *keys.mutable_predator() = config.predator();
  keys.mutable_predator()->clear_pretrain_agreement();
  keys.mutable_predator()->clear_pretrain_max_batches();
  *keys.mutable_ppo() = config.ppo();
  *keys.mutable_world() = config.world();
  *keys.mutable_rewards() = config.rewards();
  return keys;
}

bool ProbesPredators(const Config& config) {
  return config.probe().predator() && config.probe().every() > 0 &&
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

absl::Status CheckFits(const Config& config, const BrainFile& file) {
  for (const Side side : kSides) {
    const std::optional<LearnedState>& state = file.sides[side];
    const BrainShape* wanted = SettingsOf(config, side).shape;
    if (!state || state->brain.shape == wanted) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("its ", NameOf(side), " is ", state->brain.shape->kind(), ", but coevolution.",
                     NameOf(side), ".brain is ", wanted != nullptr ? wanted->kind() : "heuristic"));
  }
  return absl::OkStatus();
}

}  // namespace agon::coevolution
