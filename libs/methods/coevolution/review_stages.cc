// The end of a block: its champion is recorded, probed and offered to the hall, and then archived.

#include <algorithm>

#include "methods/coevolution/block.h"
#include "methods/coevolution/hall.h"
#include "methods/coevolution/tables.h"
#include "methods/coevolution/task_kinds.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

constexpr int kRecordedEpisodes = 4;

// A record is replayed from the config alone, which does not hold a game file.
bool Records(const Block& block) {
  return block.arm.control.empty() && block.arm.game_file().empty();
}

// The champion and then, at the side's first probe, its first policy.
std::vector<std::string> Probed(const Block& block) {
  const int every = block.config.probe().every();
  const int end = block.own.evolution().generations();
  const bool last = block.state.block() / 2 + 1 == block.arm.pairs;
  const bool due = every > 0 && (last || end / every > (end - block.config.k_per_block()) / every);
  const bool has_opponents =
      block.side == kPrey || !InArena(block.config) || !block.state.held_out().empty();
  if (!due || !has_opponents) return {};
  if (block.own.has_start_probe()) return {block.own.champion().learned()};
  return {block.own.champion().learned(), block.own.start()};
}

// Every probe of a trial plays the same episodes, so that their scores compare.
std::vector<v1::Series> ProbeOf(const Block& block) {
  return ProbeSeries(block.config, block.side, block.state, DeriveSeed(block.arm.seed, "probe"));
}

// The hall's entries and the newcomer, if it has no room for them all.
std::vector<v1::Candidate> Rivals(const Block& block) {
  const v1::CoevolutionSide& own = block.own;
  if (own.hall_size() < block.config.hall_of_fame().size()) return {};
  std::vector<v1::Candidate> rivals(own.hall().begin(), own.hall().end());
  rivals.push_back(own.champion());
  return rivals;
}

absl::Status ApplyProbes(const Block& block, Results results, v1::CoevolutionSide& own,
                         Transition& next) {
  for (size_t i = 0; i < results.size(); ++i) {
    AGON_ASSIGN_OR_RETURN(const Tallies tallies,
                          TalliesOf(results[i], static_cast<int>(ProbeOf(block).size()),
                                    block.config.probe().episodes()));
    v1::ProbeScores& probe = i == 0 ? *own.mutable_last_probe() : *own.mutable_start_probe();
    probe.set_generation(i == 0 ? own.evolution().generations() : 0);
    probe.clear_scores();
    for (const v1::Tally& tally : tallies) {
      probe.add_scores(ProbeScore(block.config, block.side, tally));
    }
    next.metrics[i == 0 ? "probe" : "start_probe"] = {{"side", NameOf(block.side)},
                                                      {"generation", probe.generation()},
                                                      {"scores", probe.scores()}};
  }
  if (!results.empty()) next.views.push_back(ProbeRows(block.arm, block.side, own.last_probe()));
  return absl::OkStatus();
}

// `results` are the rivals', and then any of the champion against the other hall.
absl::Status OfferToHall(const Block& block, Results results, State& state, Transition& next) {
  const int episodes = block.config.hall_of_fame().panel_episodes();
  AGON_ASSIGN_OR_RETURN(const std::vector<Fitness> panel,
                        ContestScores(block, results.first(Rivals(block).size()), episodes));
  for (const Fitness& score : panel) next.metrics["panel"].push_back(score.value);
  std::optional<int> evicted;
  if (!panel.empty()) {
    const auto weakest = std::ranges::min_element(panel);
    if (*weakest >= panel.back()) return absl::OkStatus();
    evicted = weakest - panel.begin();
  }
  Tallies against_hall;
  if (results.size() > panel.size()) {
    AGON_ASSIGN_OR_RETURN(
        against_hall,
        TalliesOf(results.back(), block.state.sides(Other(block.side)).hall_size(), episodes));
  }
  Admit(block.config, block.side, evicted, against_hall, state);
  return absl::OkStatus();
}

Json ChampionRow(const Block& block) {
  Json row = {{"block", block.state.block()}, {"side", NameOf(block.side)}};
  row.update(ToJson(block.side, block.own.champion()));
  for (const v1::Candidate& entry : block.own.hall()) {
    row["hall_of_fame"].push_back(IdOf(block.side, entry.generation(), entry.index()));
  }
  if (DrawsByNash(block.config)) row["hall_weights"] = block.own.hall_weights();
  return row;
}

// These links are what keeps every champion, since the state names only the latest. A control keeps
// no others.
std::vector<v1::ViewStep> HistoryLinks(const Block& block, const v1::ArchiveResult& archive) {
  const Arm& arm = block.arm;
  if (!arm.control.empty()) return {};
  const v1::Candidate& champion = block.own.champion();
  const std::string name = BlockName(block.state.block());
  return {LinkView(arm.Checkpoint(block.side, name), champion.learned()),
          LinkView(arm.Checkpoint(block.side, name + "-sampled"), champion.search_vector()),
          LinkView(arm.folder + kChampionHistoryView, archive.history_json())};
}

}  // namespace

Tasks ReviewTasks(const Block& block) {
  const v1::Candidate& champion = block.own.champion();
  const auto task_for = [&](const std::string& policy, std::span<const v1::Series> series) {
    return SeriesTaskFor(block.arm, block.side, Named(policy), series);
  };
  const v1::Series shown = block.Draw("records", kRecordedEpisodes);
  v1::SeriesTask recording = task_for(champion.learned(), {&shown, 1});
  if (Records(block)) recording.set_first_game(block.state.games());
  recording.set_generation(champion.generation());
  // It is played even if it is not stored, so that the stage is never empty.
  Tasks tasks = {ToTask(recording)};
  for (const std::string& policy : Probed(block)) {
    tasks.push_back(ToTask(task_for(policy, ProbeOf(block))));
  }
  std::ranges::move(ContestTasks(block, Rivals(block),
                                 block.Draw("panel", block.config.hall_of_fame().panel_episodes())),
                    std::back_inserter(tasks));
  if (const auto series = MetaGameSeries(block.arm, block.side, block.state); !series.empty()) {
    tasks.push_back(ToTask(task_for(champion.learned(), series)));
  }
  return tasks;
}

absl::StatusOr<Transition> ApplyReview(const Block& block, Results results, State& state) {
  Transition next;
  const size_t probes = Probed(block).size();
  AGON_RETURN_IF_ERROR(
      ApplyProbes(block, results.subspan(1, probes), *state.mutable_sides(block.side), next));
  AGON_RETURN_IF_ERROR(OfferToHall(block, results.subspan(1 + probes), state, next));
  if (Records(block)) state.set_games(state.games() + kRecordedEpisodes);
  state.set_phase(State::PHASE_ARCHIVE);
  return next;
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
  for (const Side side : kSides) {
    task.add_policies(FinalPolicy(state, side).artifact());
    if (DrawsByNash(block.config)) *task.add_mixtures() = NashMixture(state, side);
  }
  task.set_trial_seed(block.arm.seed);
  task.set_generations(GenerationsDone(state));
  if (state.has_retry()) {
    task.set_extra_generations(task.generations() - state.retry().original_steps());
  }
  return MakeTask(kArchive, v1::ROLE_LEARNER, task);
}

absl::StatusOr<Transition> ApplyArchive(const Block& block, Results results, State& state) {
  AGON_ASSIGN_OR_RETURN(const auto archive, Unpack<v1::ArchiveResult>(results[0].payload()));
  const Arm& arm = block.arm;
  Transition next{.metrics = {{"champion", ChampionRow(block)}},
                  .views = HistoryLinks(block, archive)};
  const auto link = [&](std::string_view name, const std::string& artifact) {
    if (!artifact.empty()) next.views.push_back(LinkView(arm.Checkpoint(name), artifact));
  };
  link("mixture/best", archive.mixture());
  link("mixture/latest", archive.mixture());

  state.set_history(archive.history());
  state.clear_mean_fitness();
  state.set_block(state.block() + (EvolvingSides(block.config).size() == 1 ? 2 : 1));
  state.set_phase(State::PHASE_EVALUATE);
  v1::Milestone& newest = *state.mutable_newest();
  newest.set_artifact(archive.champions());
  newest.set_generation(GenerationsDone(state));
  newest.clear_parts();
  for (const Side side : kSides) newest.add_parts(FinalPolicy(state, side).artifact());

  // Only a retry's last champions replace latest, and they become best only by measuring no worse.
  if (state.has_retry() && !HasAllBlocks(arm, state)) return next;
  if (!state.has_retry()) {
    state.clear_best();
    std::ranges::move(BestLinks(arm, newest), std::back_inserter(next.views));
  } else if (state.best().empty()) {
    state.set_best(state.champions());
  }
  link("previous", state.champions());
  link("latest", archive.champions());
  state.set_champions(archive.champions());
  return next;
}

}  // namespace agon::coevolution
