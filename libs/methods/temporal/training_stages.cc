#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/stages.h"
#include "methods/temporal/task_kinds.h"
#include "store/store.h"

namespace agon::temporal {
namespace {

Json TrainingRow(const v1::TemporalConfig& config, const v1::TemporalTrainResult& result,
                 Moment first) {
  using Agent = v1::TemporalTrainResult::Agent;
  // Null if there is nothing to average.
  const auto means = [&](auto field, int64_t count) {
    Json values;
    for (int i = 0; count > 0 && i < result.agents_size(); ++i) {
      values.push_back(static_cast<double>((result.agents(i).*field)()) /
                       static_cast<double>(count));
    }
    return values;
  };
  const int64_t updates = result.chain().updates();
  Json row = {{"updates", updates},
              {"steps", updates * TrainingBudget(config).steps_per_update},
              {"steps_per_env", updates * config.rollout_steps()},
              {"episodes", result.episodes()},
              {"satisfaction", means(&Agent::satisfied, result.episodes())},
              {"shaped_returns", means(&Agent::shaped_return, result.episodes())},
              {"value_losses", means(&Agent::value_loss, result.learning_updates())}};
  if (config.trainer() == "iql") {
    row["epsilon"] = Epsilon(config.iql(), first);
  } else {
    if (UsesExactValues(config)) row["value_losses"] = nullptr;
    row.update({{"policy_losses", means(&Agent::policy_loss, result.learning_updates())},
                {"entropies", means(&Agent::entropy, result.learning_updates())},
                {"learning_rate", LearningRate(config.ippo(), first)},
                {"entropy_weight", EntropyWeight(config.ippo(), first)}});
  }
  return row;
}

}  // namespace

int64_t TotalUpdates(const Trial& trial, const v1::TemporalState& state) {
  return TrainingBudget(trial.config().temporal()).updates + state.retry().extra_updates();
}

v1::TemporalTrainTask NextLink(const Trial& trial, const v1::TemporalChain& from,
                               int64_t total_updates) {
  const v1::TemporalConfig& config = trial.config().temporal();
  v1::TemporalTrainTask task;
  *task.mutable_config() = config;
  task.mutable_config()->clear_satisfaction();
  *task.mutable_from() = from;
  const auto updates = std::clamp<int64_t>(std::llround(1 / TaskShareOfUpdate(config)), 1,
                                           config.updates_per_generation());
  task.set_end_update(std::min(total_updates, from.updates() + updates));
  task.set_total_updates(total_updates);
  task.set_trial_seed(trial.seed());
  return task;
}

Tasks TrainingTasks(const Trial& trial, const v1::TemporalState& state) {
  if (state.training().updates() >= TotalUpdates(trial, state)) return {};
  v1::TemporalTrainTask task = NextLink(trial, state.training(), TotalUpdates(trial, state));
  if (!state.has_training()) task.mutable_from()->set_model(trial.run.initial_model());
  task.set_seed(DeriveSeed(trial.seed(), state.has_retry() ? "retry" : "train"));
  if (state.has_retry()) {
    const v1::Retry& retry = state.retry();
    task.set_extra_steps((task.end_update() - retry.original_updates()) * retry.steps_per_update());
  }
  return {MakeTask(kTrain, v1::ROLE_LEARNER, task)};
}

absl::StatusOr<Transition> ApplyTraining(const Trial& trial, Results results,
                                         v1::TemporalState& state) {
  AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::TemporalTrainResult>(results[0].payload()));
  const Moment first{state.training().updates(), TotalUpdates(trial, state)};
  *state.mutable_training() = result.chain();
  state.set_generation(state.generation() + 1);

  Transition next;
  Json& row = next.metrics["training"] = {{"generation", state.generation()}};
  row.update(TrainingRow(trial.config().temporal(), result, first));
  if (result.episodes() > 0) {
    state.clear_recent_satisfaction();
    state.clear_recent_returns();
    const auto episodes = static_cast<double>(result.episodes());
    for (const v1::TemporalTrainResult::Agent& sums : result.agents()) {
      state.add_recent_satisfaction(static_cast<double>(sums.satisfied()) / episodes);
      state.add_recent_returns(sums.shaped_return() / episodes);
    }
  }
  const std::string& model = result.chain().model();
  const auto link = [&](std::string_view name, const std::string& artifact) {
    next.views.push_back(LinkView(trial.CheckpointPath(name), artifact));
  };
  if (const int every = trial.config().checkpoint_every();
      every > 0 && state.generation() % every == 0) {
    link(absl::StrCat("generation-", state.generation()), model);
  }
  if (!state.has_retry() || result.chain().updates() == first.total_updates) {
    if (!state.latest().empty()) link("previous", state.latest());
    link("latest", model);
    if (state.has_retry()) {
      state.set_best(std::string(BestModel(state)));
    } else {
      state.clear_best();
      link("best", model);
    }
    state.set_latest(model);
    next.metrics["model"] = {{"generation", state.generation()}, {"hash", model}};
  }
  return next;
}

}  // namespace agon::temporal
