#include "base/random.h"
#include "base/sha256.h"
#include "methods/nashconv/measurement.h"
#include "methods/temporal/satisfaction.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/setup.h"
#include "methods/temporal/stages.h"
#include "methods/temporal/task_kinds.h"

namespace agon::temporal {
namespace {

constexpr int kStepsPerEpisodesTask = 50'000;

// At least enough to take a gradient step.
int64_t BestResponseUpdates(const v1::TemporalConfig& config) {
  return std::max(
      nashconv::Budget::Covering(SequenceLength(config), config.rollout_steps()).updates,
      TrainingBudget(config).UpdatesWithin(config.best_response_fraction()));
}

// Drops what is left of a measurement of something else.
void Refresh(const Trial& trial, v1::TemporalState& state) {
  v1::NashConvMeasurement current = CurrentMeasurement(trial, state);
  if (current.subject() != state.nashconv().subject()) state.clear_deviations();
  *state.mutable_nashconv() = std::move(current);
}

bool DeviationsAreTrained(const Trial& trial, const v1::TemporalState& state) {
  return !state.deviations().empty() &&
         state.deviations(0).updates() >= BestResponseUpdates(trial.config().temporal());
}

Tasks BestResponseTasks(const Trial& trial, const v1::TemporalState& state, int agents) {
  v1::TemporalChain start;
  start.set_model(state.latest());
  Tasks tasks;
  for (int i = 0; i < agents; ++i) {
    v1::TemporalTrainTask task =
        NextLink(trial, state.deviations().empty() ? start : state.deviations(i),
                 BestResponseUpdates(trial.config().temporal()));
    task.set_seed(DeriveSeed(trial.seed(), "best_response", i));
    task.set_deviator(i);
    // That wait belongs to the start of a model's life.
    task.mutable_config()->mutable_iql()->set_learning_starts(0);
    task.set_uniform_opponents(state.latest().empty());
    tasks.push_back(MakeTask(kBestResponse, v1::ROLE_WORKER, task));
  }
  return tasks;
}

absl::StatusOr<Tasks> EpisodeTasks(const char* kind, const Trial& trial,
                                   const v1::TemporalState& state, int episodes) {
  const v1::TemporalConfig& config = trial.config().temporal();
  AGON_ASSIGN_OR_RETURN(const auto world, LoadWorldFor(config));
  v1::TemporalEpisodesTask task;
  *task.mutable_config() = SetupKeys(config);
  const bool certifies = std::string_view(kind) == kSatisfaction;
  task.set_model(certifies ? BestModel(state) : state.latest());
  task.set_unrecorded(state.adopted());
  task.set_seed(DeriveSeed(trial.seed(), kind));
  task.set_first_game(state.games());
  task.set_generation(certifies ? BestGeneration(state) : state.generation());
  if (!certifies) {
    for (const v1::TemporalChain& chain : state.deviations()) task.add_deviations(chain.model());
  }
  const int horizon = config.has_horizon() ? config.horizon() : world->info().horizon;
  Tasks tasks;
  for (const auto& [first, count] :
       nashconv::SplitEpisodes(episodes, kStepsPerEpisodesTask / horizon)) {
    task.set_first_episode(first);
    task.set_episodes(count);
    tasks.push_back(MakeTask(kind, v1::ROLE_WORKER, task));
  }
  return tasks;
}

void CountRecords(int episodes, v1::TemporalState& state) {
  if (!state.adopted()) state.set_games(state.games() + std::min(episodes, kRecordedEpisodes));
}

std::string SatisfactionSubject(const Trial& trial, const v1::TemporalState& state) {
  return Sha256::Of(BestModel(state) +
                    trial.config().temporal().satisfaction().SerializeAsString());
}

}  // namespace

v1::NashConvMeasurement CurrentMeasurement(const Trial& trial, const v1::TemporalState& state) {
  return nashconv::Current(
      state.nashconv(), trial.config().nashconv(),
      absl::StrCat(state.latest(), BestResponseUpdates(trial.config().temporal())));
}

absl::StatusOr<Tasks> NashConvTasks(const Trial& trial, v1::TemporalState state) {
  Refresh(trial, state);
  const v1::NashConvConfig& settings = trial.config().nashconv();
  if (nashconv::TriesExact(state.nashconv())) {
    v1::TemporalExactTask task;
    *task.mutable_config() = SetupKeys(trial.config().temporal());
    task.set_model(state.latest());
    task.set_max_states(settings.max_exact_states());
    return Tasks{MakeTask(kExact, v1::ROLE_WORKER, task)};
  }
  if (DeviationsAreTrained(trial, state)) {
    return EpisodeTasks(kDeviations, trial, state, settings.episodes());
  }
  AGON_ASSIGN_OR_RETURN(const auto world, LoadWorldFor(trial.config().temporal()));
  return BestResponseTasks(trial, state, world->info().agents());
}

absl::StatusOr<Transition> ApplyNashConv(const Trial& trial, Results results,
                                         v1::TemporalState& state) {
  Refresh(trial, state);
  const v1::NashConvConfig& settings = trial.config().nashconv();
  Transition next;
  if (nashconv::TriesExact(state.nashconv())) {
    AGON_RETURN_IF_ERROR(nashconv::ApplyExact(settings, results[0], *state.mutable_nashconv()));
    return next;
  }
  const bool trained = DeviationsAreTrained(trial, state);
  state.clear_deviations();
  if (trained) {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(trial.config().temporal()));
    const auto [least, most] = setup.game.ReturnRange(setup.scored);
    AGON_RETURN_IF_ERROR(
        nashconv::ApplySamples(settings, most - least, results, *state.mutable_nashconv()));
    CountRecords(settings.episodes(), state);
    return next;
  }
  for (const v1::TaskResult& result : results) {
    AGON_ASSIGN_OR_RETURN(const auto link, Unpack<v1::TemporalTrainResult>(result.payload()));
    *state.add_deviations() = link.chain();
  }
  next.metrics["best_response"] = {{"updates", state.deviations(0).updates()}};
  return next;
}

bool HasSatisfaction(const Trial& trial, const v1::TemporalState& state) {
  return state.satisfaction_subject() == SatisfactionSubject(trial, state);
}

absl::StatusOr<Tasks> SatisfactionTasks(const Trial& trial, const v1::TemporalState& state) {
  if (HasSatisfaction(trial, state)) return Tasks();
  return EpisodeTasks(kSatisfaction, trial, state,
                      trial.config().temporal().satisfaction().episodes());
}

absl::StatusOr<Transition> ApplySatisfaction(const Trial& trial, Results results,
                                             v1::TemporalState& state) {
  const v1::TemporalConfig& config = trial.config().temporal();
  AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config));
  Transition next;
  state.clear_satisfaction();
  for (const v1::TaskResult& result : results) {
    AGON_ASSIGN_OR_RETURN(const auto part, Unpack<v1::SatisfactionResult>(result.payload()));
    AGON_RETURN_IF_ERROR(AddSatisfaction(part, setup.game.agents(), *state.mutable_satisfaction()));
    next.timings["satisfaction"] += result.wall_seconds();
  }
  state.set_satisfaction_subject(SatisfactionSubject(trial, state));
  CountRecords(config.satisfaction().episodes(), state);
  next.metrics["satisfaction"] =
      Certify(setup.game, state.satisfaction(), config.satisfaction().delta());
  state.set_certified(
      IsJointlyCertified(setup.game, state.satisfaction(), config.satisfaction().delta()));
  return next;
}

}  // namespace agon::temporal
