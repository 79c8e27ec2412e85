#include "methods/equilibrium/plan.h"

#include "methods/equilibrium/task_kinds.h"
#include "methods/nashconv/measurement.h"
#include "store/store.h"

namespace agon::equilibrium {
namespace {

using Stored = v1::EquilibriumState;

int64_t TotalUpdates(const Trial& trial, const Stored& state) {
  return TrainingBudget(trial.config().equilibrium()).updates + state.retry().extra_updates();
}

int64_t StepsOf(const Trial& trial, int64_t updates) {
  return updates * TrainingBudget(trial.config().equilibrium()).steps_per_update;
}

v1::EquilibriumGame GameOf(const Trial& trial) {
  v1::EquilibriumGame game;
  game.set_name(trial.config().equilibrium().game());
  game.set_file(trial.run.packed_files());
  game.set_max_states(StateLimit(game.name(), trial.config().nashconv().max_exact_states()));
  return game;
}

v1::Milestone Newest(const Stored& state) {
  return nashconv::MakeMilestone(state.training().model(), state.generation());
}

Json TrainingRow(const Trial& trial, const Stored& state,
                 const v1::EquilibriumTrainResult& result) {
  Json row = {{"generation", state.generation()},
              {"updates", state.training().updates()},
              {"steps", StepsOf(trial, state.training().updates())}};
  for (const v1::EquilibriumTrainResult::Player& player : result.players()) {
    row["returns"].push_back(player.mean_return());
    row["value_losses"].push_back(player.value_loss());
    row["entropies"].push_back(player.entropy());
  }
  return row;
}

}  // namespace

absl::Status TooLargeToList(std::string_view obstacle) {
  return absl::InvalidArgumentError(
      absl::StrCat(obstacle,
                   "; CFR, tables and this method's NashConv need to list them all, so raise "
                   "nashconv.max_exact_states, or train with ppo and without calculate_conv"));
}

EquilibriumPlan::Specs EquilibriumPlan::Tasks(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  const int64_t total = TotalUpdates(trial, now);
  if (now.training().updates() >= total) return std::vector<v1::TaskSpec>();
  const v1::EquilibriumConfig& config = trial.config().equilibrium();
  const int per_generation = UsesCfr(config) ? config.cfr().iterations_per_generation()
                                             : config.ppo().updates_per_generation();
  v1::EquilibriumTrainTask task;
  *task.mutable_game() = GameOf(trial);
  *task.mutable_config() = config;
  *task.mutable_from() = now.training();
  if (!now.has_training()) task.mutable_from()->set_model(trial.run.initial_model());
  task.set_end_update(std::min(total, now.training().updates() + per_generation));
  task.set_total_updates(total);
  task.set_seed(trial.seed());
  if (now.has_retry()) {
    task.set_extra_steps(StepsOf(trial, task.end_update() - now.retry().original_updates()));
  }
  return std::vector{MakeTask(kTrain, v1::ROLE_LEARNER, task)};
}

absl::StatusOr<Transition> EquilibriumPlan::Advance(const Trial& trial, const std::string& state,
                                                    Results results) const {
  AGON_ASSIGN_OR_RETURN(Stored now, Unpack<Stored>(state));
  AGON_ASSIGN_OR_RETURN(const auto result,
                        Unpack<v1::EquilibriumTrainResult>(results[0].payload()));
  *now.mutable_training() = result.chain();
  now.set_generation(now.generation() + 1);
  Transition next{.metrics = {{"training", TrainingRow(trial, now, result)}}};
  const std::string& model = result.chain().model();
  const auto link = [&](std::string_view name, const std::string& artifact) {
    next.views.push_back(LinkView(trial.CheckpointPath(name), artifact));
  };
  if (const int every = trial.config().checkpoint_every();
      every > 0 && now.generation() % every == 0) {
    link(absl::StrCat("generation-", now.generation()), model);
  }
  if (!now.has_retry() || result.chain().updates() == TotalUpdates(trial, now)) {
    if (!now.latest().empty()) link("previous", now.latest());
    link("latest", model);
    now.set_latest(model);
    next.metrics["model"] = {{"generation", now.generation()}, {"hash", model}};
  }
  if (!now.has_retry()) {
    link("best", model);
    *now.mutable_best() = Newest(now);
  }
  next.state = now.SerializeAsString();
  return next;
}

absl::StatusOr<Standing> EquilibriumPlan::Describe(const Trial& trial,
                                                   const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  const v1::EquilibriumConfig& config = trial.config().equilibrium();
  Standing standing{
      .done = StepsOf(trial, now.training().updates()),
      .total = StepsOf(trial, TotalUpdates(trial, now)),
      .keep = {now.latest(), now.best().artifact(), now.training().model(), now.training().carry()},
      .first_needed_game = now.games()};
  std::erase(standing.keep, "");
  if (!nashconv::IsMeasured(trial)) standing.summary = "NashConv is not measured";
  standing.figures = {
      {"game", config.game()}, {"algorithm", config.algorithm()}, {"steps", standing.done}};
  return standing;
}

absl::Status EquilibriumPlan::CheckResumable(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  if (TotalUpdates(trial, now) >= now.training().updates()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "equilibrium.",
      UsesCfr(trial.config().equilibrium()) ? "cfr.iterations" : "ppo.total_timesteps",
      " cannot go below the ", StepsOf(trial, now.training().updates()), " that have been taken"));
}

absl::StatusOr<Json> EquilibriumPlan::Summarize(const v1::RunRecord& run,
                                                std::span<const std::string> states,
                                                Results /*results*/) const {
  const auto describe = [](const v1::Milestone& model) {
    return Json{{"generation", model.generation()}, {"hash", model.artifact()}};
  };
  Json trials = Json::array();
  for (int index = 0; index < std::ssize(states); ++index) {
    AGON_ASSIGN_OR_RETURN(const Stored state, Unpack<Stored>(states[index]));
    const Trial trial{run, index};
    trials.push_back({{"seed", trial.seed()},
                      {"steps", StepsOf(trial, state.training().updates())},
                      {"latest", describe(Newest(state))},
                      {"best", describe(state.best())}});
  }
  const v1::EquilibriumConfig& config = run.config().equilibrium();
  return Json{{"game", config.game()}, {"algorithm", config.algorithm()}, {"trials", trials}};
}

absl::StatusOr<bool> EquilibriumPlan::IsTrained(const Trial& trial,
                                                const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  return now.training().updates() >= TotalUpdates(trial, now);
}

absl::StatusOr<nashconv::Budget> EquilibriumPlan::BudgetOf(const Trial& trial,
                                                           const std::string& /*state*/) const {
  return TrainingBudget(trial.config().equilibrium());
}

absl::StatusOr<std::string> EquilibriumPlan::BeginRetry(const std::string& state,
                                                        const v1::Retry& retry) const {
  AGON_ASSIGN_OR_RETURN(Stored now, Unpack<Stored>(state));
  *now.mutable_retry() = retry;
  return now.SerializeAsString();
}

absl::StatusOr<EquilibriumPlan::Models> EquilibriumPlan::ModelsOf(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  return Models{.latest = now.latest(), .best = now.best().artifact()};
}

absl::StatusOr<Transition> EquilibriumPlan::PromoteLatest(const Trial& trial,
                                                          const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const v1::Milestone latest, NewestModel(state));
  return Promote(trial, state, latest);
}

absl::StatusOr<v1::Milestone> EquilibriumPlan::NewestModel(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  return Newest(now);
}

absl::StatusOr<Transition> EquilibriumPlan::Promote(const Trial& trial, const std::string& state,
                                                    const v1::Milestone& model) const {
  AGON_ASSIGN_OR_RETURN(Stored now, Unpack<Stored>(state));
  *now.mutable_best() = model;
  return Transition{.state = now.SerializeAsString(),
                    .views = {LinkView(trial.CheckpointPath("best"), model.artifact())}};
}

std::string EquilibriumPlan::Adopt(const std::string& model) const {
  Stored state;
  state.set_latest(model);
  return state.SerializeAsString();
}

absl::StatusOr<v1::NashConvMeasurement> EquilibriumPlan::Measurement(
    const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  return nashconv::Current(now.nashconv(), trial.config().nashconv(), now.latest());
}

EquilibriumPlan::Specs EquilibriumPlan::MeasurementTasks(const Trial& trial,
                                                         const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  v1::EquilibriumModelTask task;
  *task.mutable_game() = GameOf(trial);
  task.set_model(now.latest());
  return std::vector{MakeTask(kExact, v1::ROLE_WORKER, task)};
}

absl::StatusOr<Transition> EquilibriumPlan::AdvanceMeasurement(const Trial& trial,
                                                               const std::string& state,
                                                               Results results) const {
  AGON_ASSIGN_OR_RETURN(Stored now, Unpack<Stored>(state));
  AGON_ASSIGN_OR_RETURN(const auto exact, Unpack<v1::ExactResult>(results[0].payload()));
  if (!exact.obstacle().empty()) return TooLargeToList(exact.obstacle());
  AGON_ASSIGN_OR_RETURN(*now.mutable_nashconv(), Measurement(trial, state));
  AGON_RETURN_IF_ERROR(
      nashconv::ApplyExact(trial.config().nashconv(), results[0], *now.mutable_nashconv()));
  return Transition{.state = now.SerializeAsString()};
}

// Records are replayed from the config alone, so a file's game has none.
EquilibriumPlan::Specs EquilibriumPlan::FinalTasks(const Trial& trial,
                                                   const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const Stored now, Unpack<Stored>(state));
  if (now.recorded() == now.best().artifact() || IsGameFile(trial.config().equilibrium().game())) {
    return std::vector<v1::TaskSpec>();
  }
  v1::EquilibriumModelTask task;
  *task.mutable_game() = GameOf(trial);
  task.set_model(now.best().artifact());
  task.set_generation(now.best().generation());
  task.set_first_game(now.games());
  task.set_seed(trial.seed());
  return std::vector{MakeTask(kGames, v1::ROLE_WORKER, task)};
}

absl::StatusOr<Transition> EquilibriumPlan::AdvanceFinal(const Trial& /*trial*/,
                                                         const std::string& state,
                                                         Results /*results*/) const {
  AGON_ASSIGN_OR_RETURN(Stored now, Unpack<Stored>(state));
  now.set_games(now.games() + kRecordedGames);
  now.set_recorded(now.best().artifact());
  return Transition{.state = now.SerializeAsString()};
}

}  // namespace agon::equilibrium
