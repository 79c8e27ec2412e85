// A block's generations, up to its champion.

#include <algorithm>

#include "methods/coevolution/block.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/tables.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

constexpr int kMostContenders = 8;

// The line of descent from which the next generation is sampled.
v1::Evolution LineOf(const Block& block) {
  v1::Evolution line = block.own.evolution();
  const bool persists = block.config.persist_cma_across_kblocks() && !line.search().state().empty();
  if (block.state.mean_fitness().empty() && !persists) {
    *line.mutable_search() = Restart(block.config, block.side, block.own);
  }
  return line;
}

void NoteContenders(const v1::Evolution& line, State& state) {
  std::vector<v1::Candidate> all(state.contenders().begin(), state.contenders().end());
  all.insert(all.end(), line.last_generation().begin(), line.last_generation().end());
  std::ranges::sort(all, RanksAbove);
  state.clear_contenders();
  for (const v1::Candidate& candidate : all) {
    if (candidate.fitness() < all[0].fitness() || state.contenders_size() == kMostContenders) break;
    *state.add_contenders() = candidate;
  }
}

std::vector<double> FitnessesOf(std::span<const Scored> generation) {
  std::vector<double> fitness;
  for (const auto& [candidate, result] : generation) fitness.push_back(candidate.fitness());
  return fitness;
}

Json GenerationRow(const Block& block, std::span<const Scored> generation) {
  const std::vector<double> fitness = FitnessesOf(generation);
  std::vector<double> prey_wins;
  std::vector<double> predator_wins;
  int64_t learning_steps = 0;
  int64_t frozen_steps = 0;
  for (const auto& [candidate, result] : generation) {
    prey_wins.push_back(Mean(result.scoring().prey_wins()));
    predator_wins.push_back(Mean(result.scoring().predator_wins()));
    learning_steps += result.learning().prey_steps();
    frozen_steps += result.scoring().prey_steps();
  }
  const v1::CoevolutionSide& other = block.state.sides(Other(block.side));
  const bool in_arena = InArena(block.config);
  return {{"block", block.state.block()},
          {"side", NameOf(block.side)},
          {"generation", generation[0].candidate.generation()},
          {"opposition", other.evolution().generations() > 0 ? "evolved" : other.origin()},
          {"sigma", LineOf(block).search().sigma()},
          {"mean_fitness", Mean(fitness)},
          {"best_fitness", std::ranges::max(fitness)},
          {in_arena ? "prey_success_rate" : "prey_return", Mean(prey_wins)},
          {in_arena ? "prey_killed_rate" : "predator_return", Mean(predator_wins)},
          {"learning_steps", learning_steps},
          {"frozen_steps", frozen_steps}};
}

absl::StatusOr<Transition> ApplyGeneration(const Block& block, Results results, State& state) {
  const Arm& arm = block.arm;
  const v1::Evolution before = LineOf(block);
  v1::Evolution& line = *state.mutable_sides(block.side)->mutable_evolution() = before;
  AGON_ASSIGN_OR_RETURN(const std::vector<Scored> generation,
                        ApplyCandidates(block.config, block.side, results, line));
  Transition next;
  next.metrics["evolution"] = GenerationRow(block, generation);
  state.add_mean_fitness(Mean(FitnessesOf(generation)));
  NoteContenders(line, state);
  state.set_phase(State::PHASE_STEP);

  next.views = {LineageRows(arm, block.side, before, generation),
                TimingRows(arm, block.side, generation, results)};
  const auto link = [&](std::string_view name, const v1::Evolution& from) {
    next.views.push_back(
        LinkView(arm.Checkpoint(block.side, name), from.last_generation(0).learned()));
  };
  link("latest", line);
  if (before.generations() > 0) link("previous", before);
  if (arm.checkpoint_every > 0 && before.generations() % arm.checkpoint_every == 0) {
    link(absl::StrCat("generation-", before.generations()), line);
  }
  return next;
}

void Crown(const Block& block, int contender, State& state) {
  *state.mutable_sides(block.side)->mutable_champion() = block.state.contenders(contender);
  state.clear_contenders();
  state.set_phase(State::PHASE_REVIEW);
}

absl::StatusOr<Transition> ApplyStep(const Block& block, Results results, State& state) {
  AGON_RETURN_IF_ERROR(
      ApplySearchStep(results[0], *state.mutable_sides(block.side)->mutable_evolution()));
  if (state.mean_fitness_size() < block.config.k_per_block()) {
    state.set_phase(State::PHASE_EVALUATE);
  } else if (state.contenders_size() > 1) {
    state.set_phase(State::PHASE_TIES);
  } else {
    Crown(block, 0, state);
  }
  return Transition();
}

absl::StatusOr<Transition> ApplyTies(const Block& block, Results results, State& state) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Fitness> scores,
                        ContestScores(block, results, block.config.tie_episodes()));
  Crown(block, static_cast<int>(std::ranges::max_element(scores) - scores.begin()), state);
  Transition next;
  for (const Fitness& score : scores) next.metrics["ties"].push_back(score.value);
  return next;
}

}  // namespace

Tasks ContestTasks(const Block& block, const std::vector<v1::Candidate>& candidates,
                   const v1::Series& series) {
  Tasks tasks;
  for (const v1::Candidate& candidate : candidates) {
    tasks.push_back(
        ToTask(SeriesTaskFor(block.arm, block.side, Named(candidate.learned()), {&series, 1})));
  }
  return tasks;
}

absl::StatusOr<std::vector<Fitness>> ContestScores(const Block& block, Results results,
                                                   int episodes) {
  std::vector<Fitness> scores;
  for (const v1::TaskResult& result : results) {
    AGON_ASSIGN_OR_RETURN(const Tallies tallies, TalliesOf(result, 1, episodes));
    scores.push_back(FitnessOf(block.config, block.side, tallies[0]));
  }
  return scores;
}

Tasks BlockTasks(const Arm& arm, const State& state) {
  if (state.sides().empty()) return {StartTask(arm, state)};
  if (HasAllBlocks(arm, state)) return {};
  const Block block(arm, state);
  switch (state.phase()) {
    case State::PHASE_STEP:
      return {SearchStepTask(block.side, block.own.evolution())};
    case State::PHASE_TIES:
      return ContestTasks(block, {state.contenders().begin(), state.contenders().end()},
                          block.Draw("ties", block.config.tie_episodes()));
    case State::PHASE_REVIEW:
      return ReviewTasks(block);
    case State::PHASE_ARCHIVE:
      return {ArchiveTask(block)};
    default:
      return CandidateTasks(arm, block.side, LineOf(block), OppositionFor(block.side, state),
                            block.Seed("generation", state.mean_fitness_size()));
  }
}

absl::StatusOr<Transition> ApplyBlock(const Arm& arm, Results results, State& state) {
  if (state.sides().empty()) return ApplyStart(arm, results, state);
  const State before = state;
  const Block block(arm, before);
  switch (before.phase()) {
    case State::PHASE_STEP:
      return ApplyStep(block, results, state);
    case State::PHASE_TIES:
      return ApplyTies(block, results, state);
    case State::PHASE_REVIEW:
      return ApplyReview(block, results, state);
    case State::PHASE_ARCHIVE:
      return ApplyArchive(block, results, state);
    default:
      return ApplyGeneration(block, results, state);
  }
}

}  // namespace agon::coevolution
