#include "methods/temporal/plan.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "methods/temporal/satisfaction.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/setup.h"
#include "methods/temporal/stages.h"
#include "store/store.h"

namespace agon::temporal {
namespace {

using State = v1::TemporalState;

absl::StatusOr<Transition> Apply(decltype(ApplyTraining) apply, const Trial& trial,
                                 const std::string& state, Results results) {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  AGON_ASSIGN_OR_RETURN(Transition next, apply(trial, results, now));
  next.state = now.SerializeAsString();
  return next;
}

std::string Percentages(std::span<const double> shares) {
  return absl::StrJoin(shares, ", ", [](std::string* out, double share) {
    absl::StrAppendFormat(out, "%.1f%%", 100 * share);
  });
}

int64_t StepsOf(const Trial& trial, int64_t updates) {
  return updates * TrainingBudget(trial.config().temporal()).steps_per_update;
}

// False if they only stand in for real ones.
bool HasObjectives(const v1::TemporalConfig& config) {
  if (config.objectives().empty()) return config.game() != "matrix";
  return std::ranges::count(config.objectives(), kNoObjective) < config.objectives_size();
}

}  // namespace

TemporalPlan::Specs TemporalPlan::Tasks(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return TrainingTasks(trial, now);
}

absl::StatusOr<Transition> TemporalPlan::Advance(const Trial& trial, const std::string& state,
                                                 Results results) const {
  return Apply(ApplyTraining, trial, state, results);
}

absl::StatusOr<Standing> TemporalPlan::Describe(const Trial& trial,
                                                const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  const v1::TemporalConfig& config = trial.config().temporal();
  Standing standing{.done = StepsOf(trial, now.training().updates()),
                    .total = StepsOf(trial, TotalUpdates(trial, now)),
                    .first_needed_game = now.games()};
  standing.keep = {now.latest(), now.best(), now.training().model(), now.training().carry()};
  for (const v1::TemporalChain& chain : now.deviations()) {
    standing.keep.insert(standing.keep.end(), {chain.model(), chain.carry()});
  }
  std::erase(standing.keep, "");
  standing.figures = {
      {"game", config.game()}, {"algorithm", config.trainer()}, {"steps", standing.done}};
  for (int i = 0; config.reward() == "payoff" && i < now.recent_returns_size(); ++i) {
    standing.figures[absl::StrCat("training_return_", i)] = now.recent_returns(i);
    absl::StrAppendFormat(&standing.summary, "%s%.4g", i == 0 ? "mean return in training " : ", ",
                          now.recent_returns(i));
  }
  if (!HasObjectives(config)) return standing;
  if (standing.done == standing.total && HasSatisfaction(trial, now)) {
    const std::vector<double> shares = SatisfiedShares(now.satisfaction());
    standing.summary = absl::StrCat("satisfaction ", Percentages(shares), " for best",
                                    now.certified() ? ", certified" : ", not certified");
    for (size_t i = 0; i < shares.size(); ++i)
      standing.figures[absl::StrCat("satisfaction_", i)] = shares[i];
    standing.figures["certified"] = now.certified();
  } else if (!now.recent_satisfaction().empty()) {
    standing.summary = "satisfaction in training " + Percentages(now.recent_satisfaction());
  }
  return standing;
}

absl::Status TemporalPlan::CheckResumable(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  if (TotalUpdates(trial, now) >= now.training().updates()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("temporal.total_timesteps cannot go below the ",
                                                 StepsOf(trial, now.training().updates()),
                                                 " that have been taken"));
}

absl::StatusOr<Json> TemporalPlan::Summarize(const v1::RunRecord& run,
                                             std::span<const std::string> states,
                                             Results /*results*/) const {
  const v1::TemporalConfig& config = run.config().temporal();
  AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config));
  Json trials = Json::array();
  int certified = 0;
  for (int index = 0; index < std::ssize(states); ++index) {
    AGON_ASSIGN_OR_RETURN(const State state, Unpack<State>(states[index]));
    const Trial trial{run, index};
    certified += static_cast<int>(state.certified());
    trials.push_back({{"seed", trial.seed()},
                      {"steps", StepsOf(trial, state.training().updates())},
                      {"latest", {{"generation", state.generation()}, {"hash", state.latest()}}},
                      {"best", {{"generation", BestGeneration(state)}, {"hash", BestModel(state)}}},
                      {"satisfaction",
                       Certify(setup.game, state.satisfaction(), config.satisfaction().delta())}});
  }
  return Json{{"game", config.game()},     {"horizon", setup.game.horizon()},
              {"reward", config.reward()}, {"trainer", config.trainer()},
              {"trials", trials},          {"certified_runs", certified},
              {"num_runs", states.size()}};
}

absl::StatusOr<nashconv::Budget> TemporalPlan::BudgetOf(const Trial& trial,
                                                        const std::string& /*state*/) const {
  return TrainingBudget(trial.config().temporal());
}

absl::StatusOr<std::string> TemporalPlan::BeginRetry(const std::string& state,
                                                     const v1::Retry& retry) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  *now.mutable_retry() = retry;
  now.set_best_generation(BestGeneration(now));
  now.mutable_training()->clear_carry();
  return now.SerializeAsString();
}

absl::StatusOr<bool> TemporalPlan::IsTrained(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return now.training().updates() >= TotalUpdates(trial, now);
}

absl::StatusOr<TemporalPlan::Models> TemporalPlan::ModelsOf(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return Models{.latest = now.latest(), .best = BestModel(now)};
}

absl::StatusOr<Transition> TemporalPlan::PromoteLatest(const Trial& trial,
                                                       const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  now.clear_best();
  return Transition{.state = now.SerializeAsString(),
                    .views = {LinkView(trial.CheckpointPath("best"), now.latest())}};
}

absl::StatusOr<v1::Milestone> TemporalPlan::NewestModel(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return nashconv::MakeMilestone(now.training().model(), now.generation());
}

absl::StatusOr<Transition> TemporalPlan::Promote(const Trial& trial, const std::string& state,
                                                 const v1::Milestone& model) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  now.set_best(model.artifact());
  now.set_best_generation(model.generation());
  return Transition{.state = now.SerializeAsString(),
                    .views = {LinkView(trial.CheckpointPath("best"), model.artifact())}};
}

std::string TemporalPlan::Adopt(const std::string& model) const {
  State state;
  state.set_latest(model);
  state.set_adopted(true);
  return state.SerializeAsString();
}

absl::StatusOr<v1::NashConvMeasurement> TemporalPlan::Measurement(const Trial& trial,
                                                                  const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return CurrentMeasurement(trial, now);
}

TemporalPlan::Specs TemporalPlan::MeasurementTasks(const Trial& trial,
                                                   const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  return NashConvTasks(trial, std::move(now));
}

absl::StatusOr<Transition> TemporalPlan::AdvanceMeasurement(const Trial& trial,
                                                            const std::string& state,
                                                            Results results) const {
  return Apply(ApplyNashConv, trial, state, results);
}

TemporalPlan::Specs TemporalPlan::FinalTasks(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return SatisfactionTasks(trial, now);
}

absl::StatusOr<Transition> TemporalPlan::AdvanceFinal(const Trial& trial, const std::string& state,
                                                      Results results) const {
  return Apply(ApplySatisfaction, trial, state, results);
}

}  // namespace agon::temporal
