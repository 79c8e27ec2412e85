#include "methods/coevolution/generation.h"

#include <algorithm>
#include <tuple>

#include "methods/coevolution/task_kinds.h"

namespace agon::coevolution {

std::string IdOf(Side side, int generation, int index) {
  return absl::StrCat(NameOf(side), "-g", generation, "-c", index);
}

const v1::Candidate* ParentOf(const Config& config, Side side, const v1::Evolution& evolution,
                              int child) {
  const int parents = std::min(SettingsOf(config, side).parents, evolution.last_generation_size());
  return parents > 0 ? &evolution.last_generation(child % parents) : nullptr;
}

v1::SearchPoint Restart(const Config& config, Side side, const v1::CoevolutionSide& state) {
  v1::SearchPoint search;
  search.set_mean(state.has_champion() ? state.champion().search_vector()
                                       : state.evolution().search().mean());
  search.set_sigma(search.mean().empty() ? config.predator().cold_sigma()
                                         : SettingsOf(config, side).sigma);
  return search;
}

Tasks CandidateTasks(const Arm& arm, Side side, const v1::Evolution& evolution,
                     const Opposition& opposition, uint64_t seed) {
  const Config& config = arm.config;
  const SideSettings settings = SettingsOf(config, side);
  v1::CandidateTask task;
  *task.mutable_config() = TaskKeys(config);
  task.set_side(side);
  task.set_game_file(arm.game_file());
  *task.mutable_search() = evolution.search();
  *task.mutable_learning() =
      DrawSeries(config, side, opposition, settings.learn_episodes, DeriveSeed(seed, "learning"));
  *task.mutable_scoring() =
      DrawSeries(config, side, opposition, settings.episodes, DeriveSeed(seed, "scoring"));
  Tasks tasks;
  for (int i = 0; i < settings.population; ++i) {
    task.set_sample_seed(DeriveSeed(seed, "sample", i));
    if (const v1::Candidate* parent = ParentOf(config, side, evolution, i)) {
      *task.mutable_parent() = *parent;
    }
    tasks.push_back(MakeTask(kCandidate, v1::ROLE_WORKER, task));
  }
  return tasks;
}

absl::StatusOr<std::vector<Scored>> ApplyCandidates(const Config& config, Side side,
                                                    Results results, v1::Evolution& evolution) {
  std::vector<Scored> generation(results.size());
  evolution.clear_last_generation();
  for (int i = 0; i < std::ssize(results); ++i) {
    auto& [candidate, result] = generation[i];
    AGON_ASSIGN_OR_RETURN(result, Unpack<v1::CandidateResult>(results[i].payload()));
    const Fitness fitness = FitnessOf(config, side, result.scoring());
    candidate.set_generation(evolution.generations());
    candidate.set_index(i);
    candidate.set_fitness(fitness.value);
    candidate.set_tie_break(fitness.tie_break);
    candidate.set_learned(result.learned());
    candidate.set_search_vector(result.search_vector());
    *evolution.add_last_generation() = candidate;
  }
  std::ranges::sort(*evolution.mutable_last_generation(), RanksAbove);
  evolution.set_generations(evolution.generations() + 1);
  return generation;
}

bool RanksAbove(const v1::Candidate& a, const v1::Candidate& b) {
  const auto rank = [](const v1::Candidate& c) {
    return std::tuple(-c.fitness(), -c.tie_break(), c.generation(), c.index());
  };
  return rank(a) < rank(b);
}

v1::TaskSpec SearchStepTask(Side side, const v1::Evolution& evolution) {
  v1::SearchStepTask task;
  task.set_side(side);
  *task.mutable_search() = evolution.search();
  task.set_population(evolution.last_generation_size());
  for (int rank = 0; rank < task.population() / 2; ++rank) {
    task.add_fittest(evolution.last_generation(rank).search_vector());
  }
  return MakeTask(kSearchStep, v1::ROLE_LEARNER, task);
}

absl::Status ApplySearchStep(const v1::TaskResult& result, v1::Evolution& evolution) {
  AGON_ASSIGN_OR_RETURN(const auto step, Unpack<v1::SearchStepResult>(result.payload()));
  v1::SearchPoint& search = *evolution.mutable_search();
  search.clear_mean();
  search.set_state(step.state());
  search.set_sigma(step.sigma());
  return absl::OkStatus();
}

void Keep(const v1::Candidate& candidate, std::vector<std::string>& keep) {
  keep.insert(keep.end(), {candidate.learned(), candidate.search_vector()});
}

void Keep(const v1::Evolution& evolution, std::vector<std::string>& keep) {
  keep.insert(keep.end(), {evolution.search().state(), evolution.search().mean()});
  for (const v1::Candidate& candidate : evolution.last_generation()) Keep(candidate, keep);
}

}  // namespace agon::coevolution
