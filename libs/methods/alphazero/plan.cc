#include "methods/alphazero/plan.h"

#include "absl/strings/str_format.h"
#include "methods/alphazero/stage_results.h"
#include "methods/alphazero/stage_tasks.h"

namespace agon::alphazero {

absl::StatusOr<std::vector<v1::TaskSpec>> GenerationPlan::Tasks(const Trial& trial,
                                                                const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const auto now, Unpack<v1::AlphaZeroState>(state));
  return StageTasks(trial, now);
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
                    .total = trial.config().alphazero().generations(),
                    .first_needed_game = now.window_start()};
  for (const auto* model : {&now.latest(), &now.previous(), &now.best()}) {
    if (!model->artifact().empty()) standing.keep.push_back(model->artifact());
  }
  if (now.has_carry()) standing.keep.push_back(now.carry().artifact());
  for (const std::string* warning : {&now.precision_warning(), &now.collapse_warning()}) {
    if (!warning->empty()) standing.warnings.push_back(*warning);
  }
  if (now.has_best())
    standing.summary = absl::StrCat("best is generation ", now.best().generation());
  std::string lead = absl::StrCat("; generation ", now.evaluated(), " scores ");
  for (const v1::AlphaZeroState::Score& score : now.scores()) {
    absl::StrAppendFormat(&standing.summary, "%s%.0f%% (%.0f-%.0f) against %s",
                          std::exchange(lead, ", "), 100 * score.score(), 100 * score.low(),
                          100 * score.high(), score.opponent());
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
    Json scores = Json::object();
    for (const v1::AlphaZeroState::Score& score : state.scores()) {
      scores[score.opponent()] = {
          {"score", score.score()}, {"low", score.low()}, {"high", score.high()}};
    }
    trials.push_back({{"seed", Trial{run, index}.seed()},
                      {"games", state.games()},
                      {"latest", describe(state.latest())},
                      {"best", describe(state.best())},
                      {"latest_scores", scores}});
  }
  return Json{{"game", run.config().alphazero().game()}, {"trials", trials}};
}

}  // namespace agon::alphazero
