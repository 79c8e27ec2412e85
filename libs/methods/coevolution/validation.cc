// The faults in a config that its schema cannot express.

#include <algorithm>

#include "games/gambit/game_file.h"
#include "methods/coevolution/sided_game.h"

namespace agon::coevolution {
namespace {

using Faults = std::vector<ConfigFault>;
using KeyNames = std::vector<std::string_view>;

// Each episode comes back to the coordinator with its own scores.
constexpr int kMostNashConvEpisodes = 100'000;
constexpr int kMostScoredEpisodes = 1'000'000;

KeyNames AllKeysBut(const Message& section, const KeyNames& spared = {}) {
  KeyNames names;
  for (const Field* field : FieldsOf(*section.GetDescriptor())) {
    if (std::ranges::count(spared, field->name()) == 0) names.push_back(field->name());
  }
  return names;
}

// Refuses each of the keys that is not at its default. `prefix` leads to the section.
void Idle(const Message& section, std::string_view prefix, const KeyNames& names,
          std::string_view since, Faults& faults) {
  for (const std::string_view name : names) {
    if (IsDefault(section, *section.GetDescriptor()->FindFieldByName(name))) continue;
    faults.push_back(
        {absl::StrCat("coevolution.", prefix, name), absl::StrCat("has no effect, since ", since)});
  }
}

template <typename Section>
void CheckSide(const Section& section, Side side, bool learns, const KeyNames& learning_keys,
               Faults& faults) {
  const std::string prefix = absl::StrCat(NameOf(side), ".");
  const std::string key = "coevolution." + prefix;
  if (int64_t{section.population()} * section.episodes() > kMostScoredEpisodes) {
    faults.push_back({key + "episodes",
                      absl::StrCat("times the population must be at most ", kMostScoredEpisodes)});
  }
  if (!learns) {
    Idle(section, prefix, learning_keys, key + "learn_episodes is 0", faults);
  } else if (!section.inheritance()) {
    Idle(section, prefix, {"elite_count"}, key + "inheritance is false", faults);
  } else if (section.elite_count() > section.population()) {
    faults.push_back({key + "elite_count", "cannot be more than the population"});
  }
}

// Outside the predator/prey world, a new run gives them episodes to learn from unless it is told
// not to.
bool PredatorsLearn(const Config& config) {
  const v1::PredatorConfig& predator = config.predator();
  return predator.has_learn_episodes() ? predator.learn_episodes() > 0 : !InArena(config);
}

// In another game, a new run derives whichever is left out.
void CheckSchedules(const v1::PredatorConfig& predator, Faults& faults) {
  const auto together = [&](std::string_view first, bool has_first, std::string_view second,
                            bool has_second) {
    if (has_first == has_second) return;
    faults.push_back({absl::StrCat("coevolution.predator.", has_first ? first : second),
                      absl::StrCat("needs ", has_first ? second : first, " beside it")});
  };
  together("least_learning_rate", predator.has_least_learning_rate(), "decay_episodes",
           predator.has_decay_episodes());
  together("final_entropy_weight", predator.has_final_entropy_weight(), "entropy_episodes",
           predator.has_entropy_episodes());
}

void CheckPredator(const Config& config, Faults& faults) {
  const v1::PredatorConfig& predator = config.predator();
  if (predator.brain() == "heuristic") {
    Idle(predator, "predator.", AllKeysBut(predator, {"brain"}), "the predator is the heuristic",
         faults);
    if (config.frozen_side() != "none") {
      faults.push_back({"coevolution.frozen_side", "must be none with the heuristic predator"});
    }
    return;
  }
  CheckSide(predator, kPredator, PredatorsLearn(config),
            {"inheritance", "elite_count", "minibatches", "learning_rate", "least_learning_rate",
             "decay_episodes", "entropy_weight", "final_entropy_weight", "entropy_episodes"},
            faults);
  if (!InArena(config)) return;
  CheckSchedules(predator, faults);
  Idle(predator, "predator.",
       predator.start() == "cold_start" ? KeyNames{"pretrain_agreement", "pretrain_max_batches"}
                                        : KeyNames{"cold_sigma"},
       "coevolution.predator.start is " + predator.start(), faults);
  if (ProbesPredators(config) && !config.has_bundle()) {
    faults.push_back({"coevolution.probe.predator",
                      "needs held-out prey: set coevolution.bundle, or set this to false"});
  }
}

void CheckUnusedSections(const Config& config, Faults& faults) {
  const bool alone = Players(config).size() == 1;
  const v1::ProbeConfig& probe = config.probe();
  if (probe.every() == 0) {
    Idle(probe, "probe.", {"episodes", "held_out"}, "coevolution.probe.every is 0", faults);
  } else if (InArena(config) && !ProbesPredators(config)) {
    Idle(probe, "probe.", {"held_out"}, "predators are not probed", faults);
  }
  if (alone) {
    Idle(config, "", {"matrix_episodes"}, "prey evolve alone", faults);
    Idle(config.hall_of_fame(), "hall_of_fame.", AllKeysBut(config.hall_of_fame()),
         "prey evolve alone", faults);
  } else if (config.frozen_side() != "none") {
    Idle(config.hall_of_fame(), "hall_of_fame.", {"share", "draw"}, "the frozen side has no hall",
         faults);
  }

  if (config.controls() && EvolvingSides(config).size() < kSides.size()) {
    faults.push_back({"coevolution.controls", "needs both sides to evolve"});
  }

  const KeyNames predator_rewards = {"predator_kill", "predator_near", "predator_step"};
  const bool prey_learn = config.prey().learn_episodes() > 0;
  const bool predators_learn = PredatorsLearn(config);
  if (!prey_learn) {
    Idle(config.rewards(), "rewards.", AllKeysBut(config.rewards(), predator_rewards),
         "prey do not learn", faults);
  }
  if (!predators_learn) {
    Idle(config.rewards(), "rewards.", predator_rewards, "predators do not learn", faults);
  }
  if (!prey_learn && !predators_learn) {
    Idle(config.ppo(), "ppo.", AllKeysBut(config.ppo()), "neither side learns", faults);
  }
}

void CheckArena(const v1::Config& whole, Faults& faults) {
  const Config& config = whole.coevolution();
  const v1::ArenaConfig& world = config.world();
  const int things =
      world.foods() + world.predators() + SettingsOf(config, Players(config).back()).prey;
  if (world.size() * world.size() <= things) {
    faults.push_back({"coevolution.world.size", absl::StrCat("gives too few cells for ", things,
                                                             " prey, foods and predators")});
  }
  if (world.has_widest_damage_radius() && world.widest_damage_radius() <= world.damage_radius()) {
    faults.push_back({"coevolution.world.widest_damage_radius", "must be above damage_radius"});
  }
  if (whole.nashconv().mode() == "exact") {
    faults.push_back({"nashconv.mode", "cannot be exact in the predator/prey world"});
  }
}

void CheckOtherGame(const v1::Config& whole, Faults& faults) {
  const Config& config = whole.coevolution();
  // A game file is checked when it is packed.
  if (!IsGameFile(config.game())) {
    if (const absl::Status loaded = LoadSidedGame(config, "").status(); !loaded.ok()) {
      faults.push_back({"coevolution.game", absl::StrCat("cannot be used: ", loaded.message())});
    }
  }
  const std::string_view since = "the game is not predator_prey";
  Idle(config, "", {"bundle"}, since, faults);
  Idle(config.world(), "world.", AllKeysBut(config.world()), since, faults);
  Idle(config.rewards(), "rewards.", AllKeysBut(config.rewards()), since, faults);
  Idle(config.probe(), "probe.", {"predator", "held_out"}, since, faults);
  Idle(config.prey(), "prey.", {"fitness"}, since, faults);
  Idle(config.predator(), "predator.",
       {"start", "pretrain_agreement", "pretrain_max_batches", "cold_sigma", "prey_per_episode"},
       since, faults);
  const std::string& predator = config.predator().brain();
  if (predator != kMlp && predator != kRecurrent) {
    faults.push_back(
        {"coevolution.predator.brain", absl::StrCat("must be mlp or recurrent, since ", since)});
  }
}

// A start that breaks a distance is drawn again, so it is enough that many keep them all.
bool CanBeLaidOut(const predator_prey::Rules& rules, int prey) {
  constexpr int kStarts = 100;
  constexpr int kLeastValid = 20;
  int valid = 0;
  for (int seed = 0; seed < kStarts && valid < kLeastValid; ++seed) {
    valid += predator_prey::Arena(rules, {}, prey, seed).misplaced() == 0 ? 1 : 0;
  }
  return valid == kLeastValid;
}

}  // namespace

Faults FindFaults(const v1::Config& whole) {
  const Config& config = whole.coevolution();
  Faults faults;
  CheckSide(config.prey(), kPrey, config.prey().learn_episodes() > 0,
            AllKeysBut(config.prey(),
                       {"brain", "population", "sigma", "learn_episodes", "episodes", "fitness"}),
            faults);
  CheckPredator(config, faults);
  CheckUnusedSections(config, faults);
  (InArena(config) ? CheckArena : CheckOtherGame)(whole, faults);
  if (whole.nashconv().episodes() > kMostNashConvEpisodes) {
    faults.push_back({"nashconv.episodes",
                      absl::StrCat("must be at most ", kMostNashConvEpisodes, " in coevolution")});
  }
  return faults;
}

Faults FindLayoutFaults(const Config& config) {
  if (!InArena(config)) return {};
  for (const Side side : Players(config)) {
    const int prey = SettingsOf(config, side).prey;
    predator_prey::Rules rules = RulesOf(config.world());
    if (CanBeLaidOut(rules, prey)) continue;
    const std::string fault = absl::StrFormat(
        "is too small to lay out %d prey, %d foods and %d predators at a size of %d, with "
        "food_spacing %g, food_distance %g and predator_distance %g; ",
        prey, rules.foods, rules.predators, rules.size, rules.food_spacing, rules.food_distance,
        rules.predator_distance);
    do {
      rules.size += 1 + rules.size / 16;
    } while (rules.size <= predator_prey::kMaxSize && !CanBeLaidOut(rules, prey));
    const std::string advice =
        rules.size <= predator_prey::kMaxSize
            ? absl::StrCat("raise size to ", rules.size, ", or lower one of those")
            : "lower one of those";
    return {{"coevolution.world", fault + advice}};
  }
  return {};
}

}  // namespace agon::coevolution
