// A block is K generations, each evaluated and then stepped; a replay of any ties for champion; the
// champion's review; and its archiving.

#include <algorithm>

#include "methods/coevolution/stages.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/tables.h"
#include "methods/coevolution/task_kinds.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

constexpr int kMostContenders = 8;
constexpr int kRecordedEpisodes = 4;

// The block under way.
struct Block {
  Block(const Trial& trial, const State& state)
      : trial(trial),
        config(trial.config().coevolution()),
        state(state),
        side(SideOfBlock(state.block())),
        own(state.sides(side)) {}

  uint64_t Seed(std::string_view purpose, uint64_t counter = 0) const {
    return DeriveSeed(DeriveSeed(trial.seed(), "block", state.block()), purpose, counter);
  }

  v1::Series Draw(std::string_view purpose, int episodes) const {
    return DrawSeries(config, side, OppositionFor(side, state), episodes, Seed(purpose));
  }

  // The line of descent from which the next generation is sampled.
  v1::Evolution Line() const {
    v1::Evolution line = own.evolution();
    const bool persists = config.persist_cma_across_kblocks() && !line.search().state().empty();
    if (state.mean_fitness().empty() && !persists) {
      *line.mutable_search() = Restart(config, side, own);
    }
    return line;
  }

  // The champion and then, at the side's first probe, its first policy.
  std::vector<std::string> Probed() const {
    const int every = config.probe().every();
    const int end = own.evolution().generations();
    const bool last = state.block() / 2 + 1 == TotalPairs(trial, state);
    const bool due = every > 0 && (last || end / every > (end - config.k_per_block()) / every);
    if (!due || (side == kPredator && state.held_out().empty())) return {};
    if (own.has_start_probe()) return {own.champion().learned()};
    return {own.champion().learned(), own.start()};
  }

  // The hall's entries and the newcomer, if it has no room for them all.
  std::vector<v1::Candidate> Rivals() const {
    if (own.hall_size() < config.hall_of_fame().size()) return {};
    std::vector<v1::Candidate> rivals(own.hall().begin(), own.hall().end());
    rivals.push_back(own.champion());
    return rivals;
  }

  // Every probe of a trial plays the same episodes, so that their scores compare.
  std::vector<v1::Series> Probe() const {
    return ProbeSeries(config, side, state, DeriveSeed(trial.seed(), "probe"));
  }

  const Trial& trial;
  const Config& config;
  const State& state;
  Side side;
  const v1::CoevolutionSide& own;
};

template <typename Candidates>
void AddContest(const Block& block, const Candidates& candidates, const v1::Series& series,
                Tasks& tasks) {
  for (const v1::Candidate& candidate : candidates) {
    tasks.push_back(ToTask(SeriesTaskFor(block.side, Named(candidate.learned()), {&series, 1})));
  }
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

Tasks ReviewTasks(const Block& block) {
  const v1::Candidate& champion = block.own.champion();
  const v1::Series shown = block.Draw("records", kRecordedEpisodes);
  v1::SeriesTask recording = SeriesTaskFor(block.side, Named(champion.learned()), {&shown, 1});
  recording.set_first_game(block.state.games());
  recording.set_generation(champion.generation());
  Tasks tasks = {ToTask(recording)};
  for (const std::string& policy : block.Probed()) {
    tasks.push_back(ToTask(SeriesTaskFor(block.side, Named(policy), block.Probe())));
  }
  AddContest(block, block.Rivals(),
             block.Draw("panel", block.config.hall_of_fame().panel_episodes()), tasks);
  return tasks;
}

v1::TaskSpec ArchiveTask(const Block& block) {
  const State& state = block.state;
  v1::ArchiveTask task;
  task.set_history(state.history());
  v1::Champion& champion = *task.mutable_champion();
  champion.set_block(state.block());
  *champion.mutable_candidate() = block.own.champion();
  *champion.mutable_mean_fitness() = state.mean_fitness();
  if (block.own.last_probe().generation() == block.own.evolution().generations()) {
    *champion.mutable_probe() = block.own.last_probe();
  }
  for (const Side side : kSides) task.add_policies(FinalPolicy(state, side).artifact());
  task.set_trial_seed(block.trial.seed());
  task.set_generations(GenerationsDone(state));
  if (state.has_retry()) {
    task.set_extra_generations(task.generations() - state.retry().original_steps());
  }
  return MakeTask(kArchive, v1::ROLE_LEARNER, task);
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
  std::vector<double> succeeded;
  std::vector<double> killed;
  int64_t learning_steps = 0;
  int64_t frozen_steps = 0;
  for (const auto& [candidate, result] : generation) {
    succeeded.push_back(Mean(result.scoring().succeeded()));
    killed.push_back(Mean(result.scoring().killed()));
    learning_steps += result.learning().prey_steps();
    frozen_steps += result.scoring().prey_steps();
  }
  const v1::CoevolutionSide& other = block.state.sides(Other(block.side));
  return {{"block", block.state.block()},
          {"side", NameOf(block.side)},
          {"generation", generation[0].candidate.generation()},
          {"opposition", other.evolution().generations() > 0 ? "evolved" : other.origin()},
          {"sigma", block.Line().search().sigma()},
          {"mean_fitness", Mean(fitness)},
          {"best_fitness", std::ranges::max(fitness)},
          {"prey_success_rate", Mean(succeeded)},
          {"prey_killed_rate", Mean(killed)},
          {"learning_steps", learning_steps},
          {"frozen_steps", frozen_steps}};
}

// From here on, `block` sees the state as it was, and `state` is the next.

absl::StatusOr<Transition> ApplyGeneration(const Block& block, Results results, State& state) {
  const Trial& trial = block.trial;
  const v1::Evolution before = block.Line();
  v1::Evolution& line = *state.mutable_sides(block.side)->mutable_evolution() = before;
  AGON_ASSIGN_OR_RETURN(const std::vector<Scored> generation,
                        ApplyCandidates(block.config, block.side, results, line));
  Transition next;
  next.metrics["evolution"] = GenerationRow(block, generation);
  state.add_mean_fitness(Mean(FitnessesOf(generation)));
  NoteContenders(line, state);
  state.set_phase(State::PHASE_STEP);

  next.views = {LineageRows(trial, block.side, before, generation),
                TimingRows(trial, block.side, generation, results)};
  const auto link = [&](std::string_view name, const v1::Evolution& from) {
    next.views.push_back(
        LinkView(SideCheckpoint(trial, block.side, name), from.last_generation(0).learned()));
  };
  link("latest", line);
  if (before.generations() > 0) link("previous", before);
  if (const int every = trial.config().checkpoint_every();
      every > 0 && before.generations() % every == 0) {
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

absl::StatusOr<Transition> ApplyReview(const Block& block, Results results, State& state) {
  v1::CoevolutionSide& own = *state.mutable_sides(block.side);
  Transition next;
  const size_t probes = block.Probed().size();
  for (size_t i = 0; i < probes; ++i) {
    AGON_ASSIGN_OR_RETURN(const Tallies tallies,
                          TalliesOf(results[1 + i], static_cast<int>(block.Probe().size()),
                                    block.config.probe().episodes()));
    v1::ProbeScores& probe = i == 0 ? *own.mutable_last_probe() : *own.mutable_start_probe();
    probe.set_generation(i == 0 ? own.evolution().generations() : 0);
    probe.clear_scores();
    for (const v1::Tally& tally : tallies) probe.add_scores(ProbeScore(block.side, tally));
    next.metrics[i == 0 ? "probe" : "start_probe"] = {{"side", NameOf(block.side)},
                                                      {"generation", probe.generation()},
                                                      {"scores", probe.scores()}};
  }
  if (probes > 0) next.views.push_back(ProbeRows(block.trial, block.side, own.last_probe()));

  AGON_ASSIGN_OR_RETURN(const std::vector<Fitness> panel,
                        ContestScores(block, results.subspan(1 + probes),
                                      block.config.hall_of_fame().panel_episodes()));
  for (const Fitness& score : panel) next.metrics["panel"].push_back(score.value);
  const auto weakest = std::ranges::min_element(panel);
  if (panel.empty() || *weakest < panel.back()) {
    if (!panel.empty()) own.mutable_hall()->erase(own.hall().begin() + (weakest - panel.begin()));
    *own.add_hall() = own.champion();
  }
  state.set_games(state.games() + kRecordedEpisodes);
  state.set_phase(State::PHASE_ARCHIVE);
  return next;
}

absl::StatusOr<Transition> ApplyArchive(const Block& block, Results results, State& state) {
  AGON_ASSIGN_OR_RETURN(const auto archive, Unpack<v1::ArchiveResult>(results[0].payload()));
  const Trial& trial = block.trial;
  const v1::Candidate& champion = block.own.champion();
  const std::string name = BlockName(state.block());
  Transition next;
  Json& row = next.metrics["champion"] = {{"block", state.block()}, {"side", NameOf(block.side)}};
  row.update(ToJson(block.side, champion));
  for (const v1::Candidate& entry : block.own.hall()) {
    row["hall_of_fame"].push_back(IdOf(block.side, entry.generation(), entry.index()));
  }
  // These links are what keeps every champion, since the state names only the latest.
  next.views = {

      LinkView(SideCheckpoint(trial, block.side, name), champion.learned()),
      LinkView(SideCheckpoint(trial, block.side, name + "-sampled"), champion.search_vector()),
      LinkView(trial.folder() + kChampionHistoryView, archive.history_json())};

  if (!state.has_retry()) {
    next.views.push_back(LinkView(SideCheckpoint(trial, block.side, "best"), champion.learned()));
  }
  state.set_history(archive.history());
  state.clear_mean_fitness();
  state.set_block(state.block() + (EvolvingSides(block.config).size() == 1 ? 2 : 1));
  state.set_phase(State::PHASE_EVALUATE);
  if (!state.has_retry() || state.block() / 2 >= TotalPairs(trial, state)) {
    if (!state.champions().empty()) {
      next.views.push_back(LinkView(trial.CheckpointPath("previous"), state.champions()));
    }
    if (state.has_retry()) {
      state.set_best(state.champions());
    } else {
      next.views.push_back(LinkView(trial.CheckpointPath("best"), archive.champions()));
    }
    state.set_champions(archive.champions());
    next.views.push_back(LinkView(trial.CheckpointPath("latest"), state.champions()));
  }
  return next;
}

}  // namespace

Tasks BlockTasks(const Trial& trial, const State& state) {
  if (state.sides().empty()) return {StartTask(trial, state)};
  if (state.block() / 2 >= TotalPairs(trial, state)) return {};
  const Block block(trial, state);
  Tasks ties;
  switch (state.phase()) {
    case State::PHASE_STEP:
      return {SearchStepTask(block.config, block.side, block.own.evolution())};
    case State::PHASE_TIES:
      AddContest(block, state.contenders(), block.Draw("ties", block.config.tie_episodes()), ties);
      return ties;
    case State::PHASE_REVIEW:
      return ReviewTasks(block);
    case State::PHASE_ARCHIVE:
      return {ArchiveTask(block)};
    default:
      return CandidateTasks(block.config, block.side, block.Line(),
                            OppositionFor(block.side, state),
                            block.Seed("generation", state.mean_fitness_size()));
  }
}

absl::StatusOr<Transition> ApplyBlock(const Trial& trial, Results results, State& state) {
  if (state.sides().empty()) return ApplyStart(trial, results, state);
  const State before = state;
  const Block block(trial, before);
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
