#include "methods/alphazero/plan.h"

#include "absl/strings/str_format.h"
#include "base/random.h"
#include "games/registry.h"
#include "methods/alphazero/ladder.h"
#include "methods/alphazero/stage_results.h"
#include "methods/alphazero/stage_tasks.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/nashconv/measurement.h"
#include "play/match.h"
#include "store/store.h"

namespace agon::alphazero {
namespace {

constexpr int kEpisodesPerTask = 100;

using Scores = google::protobuf::RepeatedPtrField<v1::AlphaZeroState::Score>;

// Empty if there are none.
std::string DescribeScores(std::string lead, const Scores& scores) {
  std::string text;
  for (const v1::AlphaZeroState::Score& score : scores) {
    absl::StrAppendFormat(&text, "%s%.0f%% (%.0f-%.0f) against %s", std::exchange(lead, ", "),
                          100 * score.score(), 100 * score.low(), 100 * score.high(),
                          score.opponent());
  }
  return text;
}

Json ScoresAsJson(const Scores& scores) {
  Json json = Json::object();
  for (const v1::AlphaZeroState::Score& score : scores) {
    json[score.opponent()] = ScoreAsJson({score.score(), score.low(), score.high()});
  }
  return json;
}

}  // namespace

absl::StatusOr<std::vector<v1::TaskSpec>> GenerationPlan::Tasks(const Trial& trial,
                                                                const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return StageTasks(trial, now);
}

absl::StatusOr<std::vector<v1::TaskSpec>> GenerationPlan::EarlyTasks(
    const Trial& trial, const std::string& state, const v1::TaskResult* first) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  if (first == nullptr) return NextSelfPlay(trial, now, nullptr);
  AGON_ASSIGN_OR_RETURN(const auto trained, Unpack<v1::PublishedModel>(first->payload()));
  return NextSelfPlay(trial, now, &trained);
}

absl::StatusOr<Transition> GenerationPlan::Advance(const Trial& trial, const std::string& state,
                                                   std::span<const v1::TaskResult> results) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return ApplyResults(trial, now, results);
}

absl::StatusOr<Standing> GenerationPlan::Describe(const Trial& trial,
                                                  const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  Standing standing{.done = now.latest().generation(),
                    .total = TotalGenerations(trial, now),
                    .first_needed_game = now.window_start()};
  for (const auto* model : {&now.latest(), &now.previous(), &now.best(), &now.ladder().top()}) {
    if (!model->artifact().empty()) standing.keep.push_back(model->artifact());
  }
  if (now.has_retry()) standing.keep.push_back(now.before_retry());
  if (now.has_carry()) standing.keep.push_back(now.carry().artifact());
  for (const std::string* warning :
       {&now.precision_warning(), &now.collapse_warning(), &now.stall_warning()}) {
    if (!warning->empty()) standing.warnings.push_back(*warning);
  }
  standing.figures = {{"game", trial.config().alphazero().game()},
                      {"algorithm", "alphazero"},
                      {"steps", now.games()},
                      {"best_generation", now.best().generation()}};
  if (now.has_best())
    standing.summary = absl::StrCat("best is generation ", now.best().generation());
  if (now.best().generation() != now.evaluated()) {
    standing.summary += DescribeScores(", and scores ", now.best_scores());
  }
  standing.summary +=
      DescribeScores(absl::StrCat("; generation ", now.evaluated(), " scores "), now.scores());
  if (now.ladder().has_top()) {
    const auto [elo, low, high] = TopRating(now.ladder());
    absl::StrAppendFormat(&standing.summary, "; Elo %+.0f (%+.0f to %+.0f) over %s", elo, low, high,
                          AnchorOf(now.ladder()));
    standing.figures["ladder_elo"] = elo;
  }
  if (!now.scores().empty()) standing.figures["scored_generation"] = now.evaluated();
  for (const v1::AlphaZeroState::Score& score : now.scores()) {
    standing.figures["score_against_" + score.opponent()] = score.score();
    standing.figures["elo_against_" + score.opponent()] =
        ScoreAsJson({score.score(), score.low(), score.high()})["elo"];
  }
  return standing;
}

absl::StatusOr<Json> GenerationPlan::Summarize(const v1::RunRecord& run,
                                               std::span<const std::string> states,
                                               std::span<const v1::TaskResult> /*results*/) const {
  const auto describe = [](const v1::AlphaZeroState::Model& model) {
    return Json{{"generation", model.generation()}, {"hash", model.artifact()}};
  };
  Json trials = Json::array();
  for (int index = 0; index < std::ssize(states); ++index) {
    AGON_ASSIGN_OR_RETURN(const auto state, Unpack<v1::AlphaZeroState>(states[index]));
    trials.push_back({{"seed", Trial{run, index}.seed()},
                      {"games", state.games()},
                      {"latest", describe(state.latest())},
                      {"best", describe(state.best())},
                      {"latest_scores", ScoresAsJson(state.scores())},
                      {"best_scores", ScoresAsJson(state.best_scores())}});
    if (state.ladder().has_top()) trials.back()["ladder"] = LadderAsJson(state.ladder());
  }
  return Json{{"game", run.config().alphazero().game()}, {"trials", trials}};
}

absl::Status GenerationPlan::CheckResumable(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  if (TotalGenerations(trial, now) >= now.played()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("alphazero.generations cannot go below the ",
                                                 now.played(), " that have been played"));
}

absl::StatusOr<nashconv::Budget> GenerationPlan::BudgetOf(const Trial& trial,
                                                          const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  const v1::AlphaZeroConfig& config = trial.config().alphazero();
  return nashconv::Budget{config.generations(), config.self_play().games(), now.games()};
}

absl::StatusOr<std::string> GenerationPlan::BeginRetry(const std::string& state,
                                                       const v1::Retry& retry) const {
  AGON_ASSIGN_OR_RETURN(auto now, Unpack<v1::AlphaZeroState>(state));
  *now.mutable_retry() = retry;
  now.set_before_retry(now.latest().artifact());
  now.set_window_start(now.games());
  return now.SerializeAsString();
}

absl::StatusOr<bool> GenerationPlan::IsTrained(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return IsComplete(trial, now);
}

absl::StatusOr<GenerationPlan::Models> GenerationPlan::ModelsOf(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return Models{.latest = now.latest().artifact(), .best = now.best().artifact()};
}

absl::StatusOr<Transition> GenerationPlan::PromoteLatest(const Trial& trial,
                                                         const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(auto now, Unpack<v1::AlphaZeroState>(state));
  *now.mutable_best() = now.latest();
  *now.mutable_best_scores() = now.scores();
  return Transition{.state = now.SerializeAsString(),
                    .views = {LinkView(trial.CheckpointPath("best"), now.best().artifact())}};
}

absl::StatusOr<v1::Milestone> GenerationPlan::NewestModel(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return nashconv::MakeMilestone(now.latest().artifact(), now.latest().generation());
}

absl::StatusOr<Transition> GenerationPlan::Promote(const Trial& trial, const std::string& state,
                                                   const v1::Milestone& model) const {
  AGON_ASSIGN_OR_RETURN(auto now, Unpack<v1::AlphaZeroState>(state));
  now.mutable_best()->set_artifact(model.artifact());
  now.mutable_best()->set_generation(model.generation());
  now.clear_best_scores();
  if (now.evaluated() == model.generation()) *now.mutable_best_scores() = now.scores();
  return Transition{.state = now.SerializeAsString(),
                    .views = {LinkView(trial.CheckpointPath("best"), model.artifact())}};
}

std::string GenerationPlan::Adopt(const std::string& model) const {
  v1::AlphaZeroState state;
  state.mutable_latest()->set_artifact(model);
  return state.SerializeAsString();
}

absl::StatusOr<v1::NashConvMeasurement> GenerationPlan::Measurement(
    const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return nashconv::Current(now.nashconv(), trial.config().nashconv(),
                           absl::StrCat(now.latest().artifact(),
                                        trial.config().alphazero().best_response_simulations()));
}

absl::StatusOr<std::vector<v1::TaskSpec>> GenerationPlan::MeasurementTasks(
    const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  AGON_ASSIGN_OR_RETURN(const v1::NashConvMeasurement measurement, Measurement(trial, state));
  const v1::NashConvConfig& settings = trial.config().nashconv();
  v1::ExploitTask task;
  task.set_game(trial.config().alphazero().game());
  task.set_model(now.latest().artifact());
  if (nashconv::TriesExact(measurement)) {
    task.set_max_states(settings.max_exact_states());
    return std::vector{MakeTask(kExact, v1::ROLE_WORKER, task)};
  }
  task.set_seed(DeriveSeed(trial.seed(), "nashconv"));
  task.set_simulations(trial.config().alphazero().best_response_simulations());
  std::vector<v1::TaskSpec> tasks;
  for (const auto& [first, count] :
       nashconv::SplitEpisodes(settings.episodes(), kEpisodesPerTask)) {
    task.set_first_episode(first);
    task.set_episodes(count);
    tasks.push_back(MakeTask(kDeviations, v1::ROLE_WORKER, task));
  }
  return tasks;
}

absl::StatusOr<Transition> GenerationPlan::AdvanceMeasurement(
    const Trial& trial, const std::string& state, std::span<const v1::TaskResult> results) const {
  AGON_ASSIGN_OR_RETURN(auto now, Unpack<v1::AlphaZeroState>(state));
  v1::NashConvMeasurement& measurement = *now.mutable_nashconv();
  AGON_ASSIGN_OR_RETURN(measurement, Measurement(trial, state));
  const v1::NashConvConfig& settings = trial.config().nashconv();
  AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(trial.config().alphazero().game()));
  const Payoffs payoffs = PayoffsOf(game->info());
  AGON_RETURN_IF_ERROR(
      nashconv::TriesExact(measurement)
          ? nashconv::ApplyExact(settings, results[0], measurement)
          : nashconv::ApplySamples(settings, payoffs.max - payoffs.min, results, measurement));
  return Transition{.state = now.SerializeAsString()};
}

}  // namespace agon::alphazero
