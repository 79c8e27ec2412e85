#include "methods/coevolution/series.h"

#include <cmath>
#include <map>

#include "methods/coevolution/statistics.h"
#include "methods/coevolution/task_kinds.h"

namespace agon::coevolution {
namespace {

// In the predators' probe.
constexpr int kProbePrey = 10;

// Mean kills or, with none at all, a score for closeness that one kill would beat.
Fitness PredatorFitness(const v1::Tally& tally, int prey) {
  const double episodes = tally.predator_wins_size();
  const double kills = std::round(Mean(tally.predator_wins()) * prey * episodes);
  return {(kills > 0 ? kills : 0.99 * tally.proximity()) / episodes, tally.proximity()};
}

}  // namespace

v1::PolicyName Named(const std::string& artifact) {
  v1::PolicyName name;
  if (!artifact.empty()) name.set_artifact(artifact);
  return name;
}

v1::PolicyName ChampionOfBlock(int block) {
  v1::PolicyName name;
  name.set_block(block);
  return name;
}

v1::PolicyName UniformPlay() {
  v1::PolicyName name;
  name.set_uniform(true);
  return name;
}

Opposition OppositionFor(Side side, const v1::CoevolutionState& state) {
  const v1::CoevolutionSide& other = state.sides(Other(side));
  Opposition opposition;
  for (const v1::Candidate& candidate : other.evolution().last_generation()) {
    opposition.population.push_back(Named(candidate.learned()));
  }
  for (const v1::Candidate& entry : other.hall()) opposition.hall.push_back(Named(entry.learned()));
  opposition.hall_weights.assign(other.hall_weights().begin(), other.hall_weights().end());
  if (opposition.population.empty()) opposition.population.push_back(Named(other.start()));
  return opposition;
}

v1::Series DrawSeries(const Config& config, Side side, const Opposition& opposition, int episodes,
                      uint64_t seed) {
  v1::Series series = Against(config, side, {}, episodes, seed);
  series.clear_opponents();
  const int predators = InArena(config) ? config.world().predators() : 1;
  const int slots = episodes * (side == kPrey ? predators : series.prey());
  const int64_t from_hall =
      opposition.hall.empty() ? 0 : std::llround(config.hall_of_fame().share() * slots);
  Rng rng(DeriveSeed(seed, "opposition"));
  std::map<const v1::PolicyName*, int> listed;
  for (int slot = 0; slot < slots; ++slot) {
    const auto& pool = slot < from_hall ? opposition.hall : opposition.population;
    const bool weighted = slot < from_hall && !opposition.hall_weights.empty();
    const v1::PolicyName& drawn =
        pool[weighted ? rng.Weighted(opposition.hall_weights) : rng.Below(pool.size())];
    const auto [entry, fresh] = listed.emplace(&drawn, series.opponents_size());
    if (fresh) *series.add_opponents() = drawn;
    series.add_slots(entry->second);
  }
  rng.Shuffle(std::span(series.mutable_slots()->mutable_data(), slots));
  return series;
}

// An interval needs two episodes.
int MatrixEpisodes(const Config& config, Side side) {
  return std::max(2, config.matrix_episodes() / SettingsOf(config, side).prey);
}

v1::Series Against(const Config& config, Side side, const v1::PolicyName& opponent, int episodes,
                   uint64_t seed) {
  v1::Series series;
  if (InArena(config)) *series.mutable_world() = config.world();
  series.set_prey(SettingsOf(config, side).prey);
  series.set_episodes(episodes);
  series.set_seed(seed);
  *series.add_opponents() = opponent;
  return series;
}

std::vector<v1::Series> ProbeSeries(const Config& config, Side side,
                                    const v1::CoevolutionState& state, uint64_t seed) {
  if (!InArena(config)) {
    return {Against(config, side, UniformPlay(), config.probe().episodes(),
                    DeriveSeed(seed, NameOf(side)))};
  }
  std::vector<v1::Series> all;
  const auto add = [&](const v1::PolicyName& opponent) -> v1::Series& {
    all.push_back(Against(config, side, opponent, config.probe().episodes(),
                          DeriveSeed(seed, NameOf(side), all.size())));
    *all.back().mutable_world() = DefaultWorld();
    return all.back();
  };
  if (side == kPredator) {
    for (const std::string& prey : state.held_out()) add(Named(prey)).set_prey(kProbePrey);
    return all;
  }
  for (int damage_radius = 0; damage_radius < kProbeDamageRadii; ++damage_radius) {
    for (const int detection_radius : kProbeDetectionRadii) {
      v1::ArenaConfig& world = *add({}).mutable_world();
      world.set_damage_radius(damage_radius);
      world.set_detection_radius(detection_radius);
    }
  }
  return all;
}

v1::SeriesTask SeriesTaskFor(const Arm& arm, Side side, const v1::PolicyName& policy,
                             std::span<const v1::Series> series, const std::string& history) {
  v1::SeriesTask task;
  task.set_side(side);
  *task.mutable_policy() = policy;
  task.mutable_series()->Assign(series.begin(), series.end());
  task.set_history(history);
  if (!InArena(arm.config)) task.set_game(arm.config.game());
  task.set_game_file(arm.game_file());
  return task;
}

v1::TaskSpec ToTask(const v1::SeriesTask& task) { return MakeTask(kSeries, v1::ROLE_WORKER, task); }

absl::StatusOr<Tallies> TalliesOf(const v1::TaskResult& result, int series, int episodes) {
  AGON_ASSIGN_OR_RETURN(auto played, Unpack<v1::SeriesResult>(result.payload()));
  const auto whole = [&](const v1::Tally& tally) {
    return tally.prey_wins_size() == episodes && tally.predator_wins_size() == episodes;
  };
  if (played.tallies_size() == series && std::ranges::all_of(played.tallies(), whole)) {
    return std::move(*played.mutable_tallies());
  }
  return absl::DataLossError("the episodes' results do not fit their task");
}

Fitness FitnessOf(const Config& config, Side side, const v1::Tally& tally) {
  if (!InArena(config)) return {Mean(WinsOf(side, tally))};
  if (side == kPredator) return PredatorFitness(tally, config.predator().prey_per_episode());
  return {Mean(ScoresOf(config, side, tally)), -tally.completion_steps()};
}

std::span<const double> WinsOf(Side side, const v1::Tally& tally) {
  return side == kPrey ? tally.prey_wins() : tally.predator_wins();
}

std::vector<double> ScoresOf(const Config& config, Side side, const v1::Tally& tally) {
  const std::string fitness = side == kPrey && InArena(config) ? config.prey().fitness() : "";
  if (fitness == "progress") return {tally.progress().begin(), tally.progress().end()};
  std::vector<double> scores;
  if (fitness == "survival_rate") {
    for (const double killed : tally.predator_wins()) scores.push_back(1 - killed);
  } else {
    std::ranges::copy(WinsOf(side, tally), std::back_inserter(scores));
  }
  return scores;
}

double ProbeScore(const Config& config, Side side, const v1::Tally& tally) {
  if (side == kPredator && InArena(config)) return PredatorFitness(tally, kProbePrey).value;
  return Mean(WinsOf(side, tally));
}

}  // namespace agon::coevolution
