// NashConv. If it cannot be exact, each side evolves a best response to the other's final champion.
// That and its earlier champions then audition, and the best is measured on fresh episodes, so that
// the choice does not inflate its gain.

#include <algorithm>

#include "methods/coevolution/generation.h"
#include "methods/coevolution/stages.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/task_kinds.h"
#include "methods/nashconv/estimates.h"
#include "methods/nashconv/measurement.h"

namespace agon::coevolution {
namespace {

constexpr int kEpisodesPerTask = 500;
constexpr int kMostAuditionEpisodes = 500;

enum class Step : uint8_t { kEvaluate, kSearch, kAudition, kMeasure };

// One side's part in the measurement.
struct Deviator {
  const Trial& trial;
  Arm arm;
  const State& state;
  int index;
  Side side;

  const Config& config() const { return trial.config().coevolution(); }
  const v1::Evolution& response() const { return state.deviations().responses(index); }
  int episodes() const { return trial.config().nashconv().episodes(); }
  int audition_episodes() const { return std::min(episodes(), kMostAuditionEpisodes); }

  uint64_t Seed(std::string_view purpose, uint64_t counter = 0) const {
    return DeriveSeed(DeriveSeed(trial.seed(), "nashconv", side), purpose, counter);
  }

  v1::PolicyName Measured(Side of) const {
    v1::PolicyName name = FinalPolicy(state, of);
    if (name.has_artifact() && state.adopted() && arm.initial_model.empty()) {
      name.set_uniform(true);
    }
    return name;
  }

  std::vector<v1::PolicyName> Deviations() const {
    std::vector<v1::PolicyName> names = {Named(response().last_generation(0).learned())};
    if (!SettingsOf(config(), side).evolves) return names;
    for (int pair = 0; pair + 1 < state.block() / 2; ++pair) {
      names.push_back(ChampionOfBlock(2 * pair + side));
    }
    return names;
  }

  v1::TaskSpec Play(const v1::PolicyName& policy, int count, uint64_t seed) const {
    const v1::Series series = Against(config(), side, Measured(Other(side)), count, seed);
    return ToTask(SeriesTaskFor(arm, side, policy, {&series, 1}, state.history()));
  }
};

std::vector<Deviator> DeviatorsOf(const Trial& trial, const State& state) {
  std::vector<Deviator> deviators;
  for (const Side side : Players(trial.config().coevolution())) {
    deviators.push_back(
        {trial, Arm::Main(trial, state), state, static_cast<int>(deviators.size()), side});
  }
  return deviators;
}

v1::TaskSpec ExactTask(const Trial& trial, const State& state) {
  const Arm arm = Arm::Main(trial, state);
  v1::CoevolutionExactTask task;
  *task.mutable_config() = TaskKeys(arm.config);
  task.set_game_file(arm.game_file());
  task.set_model(state.adopted() ? arm.initial_model : state.champions());
  task.set_max_states(trial.config().nashconv().max_exact_states());
  return MakeTask(kExact, v1::ROLE_WORKER, task);
}

// Begins again if what is stored is a measurement of something else.
void Refresh(const Trial& trial, State& state) {
  const v1::NashConvMeasurement current = CurrentMeasurement(trial, state);
  if (current.subject() == state.nashconv().subject() && state.has_deviations()) return;
  *state.mutable_nashconv() = current;
  state.clear_deviations();
  for (const Side side : Players(trial.config().coevolution())) {
    const v1::CoevolutionSide& own = state.sides(side);
    v1::Evolution& response = *state.mutable_deviations()->add_responses();
    *response.mutable_search() = Restart(trial.config().coevolution(), side, own);
    if (own.has_champion()) *response.add_last_generation() = own.champion();
  }
}

Step StepOf(const Trial& trial, const v1::CoevolutionDeviations& deviations) {
  if (!deviations.chosen().empty()) return Step::kMeasure;
  const int wanted = trial.config().coevolution().best_response_generations();
  if (deviations.responses(0).generations() >= wanted) return Step::kAudition;
  return deviations.evaluated() ? Step::kSearch : Step::kEvaluate;
}

Tasks TasksOf(const Deviator& own, Step step) {
  if (step == Step::kSearch) return {SearchStepTask(own.side, own.response())};
  if (step == Step::kEvaluate) {
    return CandidateTasks(own.arm, own.side, own.response(), {{own.Measured(Other(own.side))}},
                          own.Seed("generation", own.response().generations()));
  }
  Tasks tasks;
  if (step == Step::kAudition) {
    for (const v1::PolicyName& name : own.Deviations()) {
      tasks.push_back(own.Play(name, own.audition_episodes(), own.Seed("audition")));
    }
    return tasks;
  }
  for (const auto& [first, count] : nashconv::SplitEpisodes(own.episodes(), kEpisodesPerTask)) {
    for (const v1::PolicyName& name :
         {own.Measured(own.side), own.state.deviations().chosen(own.index)}) {
      tasks.push_back(own.Play(name, count, own.Seed("episodes", first)));
    }
  }
  return tasks;
}

absl::StatusOr<std::vector<double>> ReadScores(const Deviator& own, const v1::TaskResult& result,
                                               int episodes) {
  AGON_ASSIGN_OR_RETURN(const Tallies tallies, TalliesOf(result, 1, episodes));
  return ScoresOf(own.config(), own.side, tallies[0]);
}

absl::StatusOr<v1::PolicyName> Choose(const Deviator& own, Results results, Json& row) {
  std::vector<double> means;
  for (const v1::TaskResult& result : results) {
    AGON_ASSIGN_OR_RETURN(const auto scores, ReadScores(own, result, own.audition_episodes()));
    means.push_back(Mean(scores));
  }
  v1::PolicyName best = own.Deviations()[std::ranges::max_element(means) - means.begin()];
  row = {{"scores", means},
         {"chosen", best.has_block() ? absl::StrCat("block-", best.block()) : "best_response"}};
  return best;
}

absl::Status AddPairs(const Deviator& own, Results results, v1::PairedSums& sums) {
  for (const auto& [first, count] : nashconv::SplitEpisodes(own.episodes(), kEpisodesPerTask)) {
    AGON_ASSIGN_OR_RETURN(const auto staying, ReadScores(own, results[0], count));
    AGON_ASSIGN_OR_RETURN(const auto deviating, ReadScores(own, results[1], count));
    for (int i = 0; i < count; ++i) nashconv::AddPair(staying[i], deviating[i], sums);
    results = results.subspan(2);
  }
  return absl::OkStatus();
}

}  // namespace

v1::NashConvMeasurement CurrentMeasurement(const Trial& trial, const State& state) {
  const Config& config = trial.config().coevolution();
  // In another game the value is mostly exact, and then no key of training bears on it.
  const std::string keys = InArena(config) ? TaskKeys(config).SerializeAsString() : "";
  v1::NashConvMeasurement current =
      nashconv::Current(state.nashconv(), trial.config().nashconv(),
                        absl::StrCat(state.history(), state.adopted_model(),
                                     config.best_response_generations(), " ", keys));
  if (InArena(config)) current.set_exact_ruled_out(true);
  return current;
}

Tasks DeviationTasks(const Trial& trial, State state) {
  if (nashconv::TriesExact(CurrentMeasurement(trial, state))) return {ExactTask(trial, state)};
  if (state.sides().empty()) return {StartTask(Arm::Main(trial, state), state)};
  Refresh(trial, state);
  Tasks tasks;
  for (const Deviator& own : DeviatorsOf(trial, state)) {
    std::ranges::move(TasksOf(own, StepOf(trial, state.deviations())), std::back_inserter(tasks));
  }
  return tasks;
}

absl::StatusOr<Transition> ApplyDeviations(const Trial& trial, Results results, State& state) {
  if (v1::NashConvMeasurement current = CurrentMeasurement(trial, state);
      nashconv::TriesExact(current)) {
    AGON_RETURN_IF_ERROR(nashconv::ApplyExact(trial.config().nashconv(), results[0], current));
    *state.mutable_nashconv() = std::move(current);
    state.clear_deviations();
    return Transition();
  }
  if (state.sides().empty()) return ApplyStart(Arm::Main(trial, state), results, state);
  Refresh(trial, state);
  const State before = state;
  const Step step = StepOf(trial, before.deviations());
  v1::CoevolutionDeviations& deviations = *state.mutable_deviations();
  deviations.set_evaluated(step == Step::kEvaluate);
  v1::DeviationResult sums;
  Transition next;
  for (const Deviator& own : DeviatorsOf(trial, before)) {
    const Results mine = results.first(TasksOf(own, step).size());
    results = results.subspan(mine.size());
    v1::Evolution& response = *deviations.mutable_responses(own.index);
    if (step == Step::kEvaluate) {
      AGON_RETURN_IF_ERROR(ApplyCandidates(own.config(), own.side, mine, response).status());
      next.metrics["best_response"][NameOf(own.side)] = response.last_generation(0).fitness();
    } else if (step == Step::kSearch) {
      AGON_RETURN_IF_ERROR(ApplySearchStep(mine[0], response));
    } else if (step == Step::kAudition) {
      AGON_ASSIGN_OR_RETURN(*deviations.add_chosen(),
                            Choose(own, mine, next.metrics["deviations"][NameOf(own.side)]));
    } else {
      AGON_RETURN_IF_ERROR(AddPairs(own, mine, *sums.add_agents()));
    }
  }
  if (step != Step::kMeasure) return next;
  state.clear_deviations();
  const auto [least, most] = WinRangeOf(state);
  AGON_RETURN_IF_ERROR(nashconv::ApplySums(trial.config().nashconv(), most - least, sums,
                                           *state.mutable_nashconv()));
  return next;
}

}  // namespace agon::coevolution
