#include "methods/alphazero/stage_tasks.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/nashconv/training_plan.h"

namespace agon::alphazero {
namespace {

using State = v1::AlphaZeroState;
using Tasks = std::vector<v1::TaskSpec>;

constexpr double kUsualImportEpochs = 4;

// The rate once `trained` generations have been trained on.
double LearningRate(const v1::AlphaZeroConfig& config, int64_t trained, int64_t total) {
  const double left = 1 - static_cast<double>(trained) / static_cast<double>(total);
  const double decay = config.training().decay_fraction();
  return config.training().learning_rate() * (left < decay ? left / decay : 1);
}

v1::SearchConfig WithSimulations(v1::SearchConfig search, int simulations) {
  search.clear_initial_simulations();
  search.set_simulations(simulations);
  return search;
}

// Moves linearly from `first` in generation 1 to `last` in generation `total`.
int Ramp(int first, int last, int64_t generation, int64_t total) {
  const double progress =
      static_cast<double>(generation - 1) / static_cast<double>(std::max<int64_t>(1, total - 1));
  return static_cast<int>(std::lround(std::lerp(first, last, std::min(1.0, progress))));
}

int Simulations(const v1::SearchConfig& search, int64_t generation, int64_t total) {
  if (!search.has_initial_simulations()) return search.simulations();
  return Ramp(search.initial_simulations(), search.simulations(), generation, total);
}

// A retry's generations are all of the full size, which its budget counts on.
int Games(const v1::AlphaZeroConfig& config, int64_t generation) {
  const v1::SelfPlayConfig& self_play = config.self_play();
  if (!self_play.has_initial_games()) return self_play.games();
  return Ramp(self_play.initial_games(), self_play.games(), generation, config.generations());
}

// How many of the last of `games` the learner samples from.
int64_t WindowGames(const v1::AlphaZeroConfig& config, int64_t games) {
  const v1::TrainingConfig& training = config.training();
  const int64_t grown =
      training.window_games() + std::llround(training.window_growth() * static_cast<double>(games));
  if (!training.has_window_generations()) return grown;
  const int64_t limit = int64_t{training.window_generations()} * config.self_play().games();
  return std::max<int64_t>(training.window_games(), std::min(grown, limit));
}

bool IsEvaluationDue(const Trial& trial, const State& state) {
  const int64_t trained = state.latest().generation();
  const bool due = trained % trial.config().alphazero().evaluation().every() == 0 ||
                   trained == TotalGenerations(trial, state);
  return due && (!state.has_evaluated() || state.evaluated() < trained);
}

void AddInitialization(const Trial& trial, Tasks& tasks) {
  v1::InitializeTask task;
  task.set_game(trial.config().alphazero().game());
  *task.mutable_network() = trial.config().alphazero().network();
  task.set_seed(DeriveSeed(trial.seed(), "initialize"));
  task.set_initial_model(trial.run.initial_model());
  *task.mutable_search() = trial.config().alphazero().search();
  task.set_batch_size(trial.config().alphazero().training().batch_size());
  task.set_imported_games(trial.run.packed_files());
  tasks.push_back(MakeTask(kInitialize, v1::ROLE_LEARNER, task));
}

v1::TrainTask TrainingOf(const Trial& trial, const State& state) {
  const v1::AlphaZeroConfig& config = trial.config().alphazero();
  const v1::TrainingConfig& training = config.training();
  const State::Carry carry = TrainingCarry(state);
  const int64_t trained = state.latest().generation();
  const int64_t window = WindowGames(config, carry.games());
  const bool importing = !state.has_latest();
  const double epochs =
      training.has_import_epochs() ? training.import_epochs() : kUsualImportEpochs;
  const double samples = (importing ? epochs : training.samples_per_position()) *
                         static_cast<double>(carry.new_positions());
  v1::TrainTask task;
  task.set_model(carry.artifact());
  task.set_generation(importing ? 0 : trained + 1);
  if (importing) task.set_imported_games(trial.run.packed_files());
  task.set_seed(DeriveSeed(trial.seed(), "train"));
  task.set_first_game(std::max(state.window_start(), carry.games() - window));
  task.set_end_game(carry.games());
  // A changed config may ask for fewer steps than have been taken.
  task.set_steps(std::max<int64_t>(carry.steps_done(),
                                   std::llround(std::ceil(samples / training.batch_size()))));
  task.set_first_step(carry.steps_done());
  task.set_end_step(std::min(task.steps(), task.first_step() + training.steps_per_task()));
  task.set_first_learning_rate(LearningRate(config, trained, TotalGenerations(trial, state)));
  task.set_end_learning_rate(
      importing ? 0 : LearningRate(config, trained + 1, TotalGenerations(trial, state)));
  *task.mutable_training() = training;
  *task.mutable_search() = config.search();
  if (state.has_retry()) {
    task.set_trial_seed(trial.seed());
    task.set_total_steps(carry.games());
    task.set_extra_steps(carry.games() - state.retry().original_steps());
  }
  return task;
}

void AddTraining(const Trial& trial, const State& state, Tasks& tasks) {
  tasks.push_back(MakeTask(kTrain, v1::ROLE_LEARNER, TrainingOf(trial, state)));
}

void AddSelfPlay(const Trial& trial, const State& state, Tasks& tasks) {
  const v1::AlphaZeroConfig& config = trial.config().alphazero();
  const v1::SelfPlayConfig& self_play = config.self_play();
  v1::SelfPlayTask task;
  task.set_model(state.latest().artifact());
  task.set_generation(state.played() + 1);
  task.set_seed(DeriveSeed(trial.seed(), "self_play"));
  *task.mutable_search() = WithSimulations(
      config.search(),
      Simulations(config.search(), task.generation(), TotalGenerations(trial, state)));
  *task.mutable_self_play() = self_play;
  const int games = Games(config, task.generation());
  // A small generation has as many tasks as a full one.
  const int per_task = std::clamp(
      static_cast<int>((int64_t{self_play.games_per_task()} * games + self_play.games() - 1) /
                       self_play.games()),
      1, self_play.games_per_task());
  for (int first = 0; first < games; first += per_task) {
    task.set_first_game(state.games() + first);
    task.set_games(std::min(per_task, games - first));
    tasks.push_back(MakeTask(kSelfPlay, v1::ROLE_WORKER, task));
  }
}

void AddEvaluation(const Trial& trial, const State& state, Tasks& tasks) {
  const v1::AlphaZeroConfig& config = trial.config().alphazero();
  const v1::EvaluationConfig& evaluation = config.evaluation();
  v1::MatchTask task;
  task.set_model(state.latest().artifact());
  task.set_opening_moves(evaluation.opening_moves());
  *task.mutable_search() = WithSimulations(config.search(), evaluation.simulations());
  const auto add_match = [&](const std::string& opponent, int games) {
    task.set_opponent(opponent);
    for (int first = 0; first < games; first += evaluation.games_per_task()) {
      task.set_first_game(first);
      task.set_games(std::min(evaluation.games_per_task(), games - first));
      tasks.push_back(MakeTask(kMatch, v1::ROLE_WORKER, task));
    }
  };
  // Every generation meets the fixed opponents in the same openings, so that scores compare well.
  task.set_seed(DeriveSeed(trial.seed(), "fixed_opponents"));
  for (const std::string& opponent : evaluation.opponents()) {
    add_match(opponent, evaluation.opponent_games());
  }
  if (evaluation.ladder_games() > 0 && state.ladder().has_top()) {
    task.set_seed(DeriveSeed(trial.seed(), "ladder", state.latest().generation()));
    task.set_opponent_model(state.ladder().top().artifact());
    add_match(kLadderOpponent, evaluation.ladder_games());
  }
  // After a retry, NashConv decides which is best.
  if (state.best().artifact() != state.latest().artifact() && !state.has_retry()) {
    task.set_seed(DeriveSeed(trial.seed(), "promotion", state.latest().generation()));
    task.set_opponent_model(state.best().artifact());
    task.set_opponent(kBestOpponent);
    task.set_first_game(0);
    task.set_games(evaluation.games());
    task.set_error_rate(evaluation.promotion_error_rate());
    task.set_margin_elo(IsDecidingMatch(trial, state) ? 0 : evaluation.promotion_margin());
    tasks.push_back(MakeTask(kMatch, v1::ROLE_WORKER, task));
  }
}

}  // namespace

int64_t TotalGenerations(const Trial& trial, const State& state) {
  return trial.config().alphazero().generations() + state.retry().extra_updates();
}

State::Carry TrainingCarry(const State& state) {
  if (state.has_carry()) return state.carry();
  State::Carry carry;
  carry.set_artifact(state.latest().artifact());
  carry.set_games(state.games());
  carry.set_new_positions(state.new_positions());
  return carry;
}

std::vector<v1::TaskSpec> StageTasks(const Trial& trial, const State& state) {
  Tasks tasks;
  if (!state.has_latest()) {
    if (state.has_carry()) {
      AddTraining(trial, state, tasks);
    } else {
      AddInitialization(trial, tasks);
    }
    return tasks;
  }
  const int64_t trained = state.latest().generation();
  const int64_t total = TotalGenerations(trial, state);
  if (trained < state.played()) AddTraining(trial, state, tasks);
  if (state.has_carry()) return tasks;
  if (state.played() < total) AddSelfPlay(trial, state, tasks);
  if (IsEvaluationDue(trial, state)) AddEvaluation(trial, state, tasks);
  return tasks;
}

std::vector<v1::TaskSpec> NextSelfPlay(const Trial& trial, const State& state,
                                       const v1::PublishedModel* trained) {
  if (!state.has_latest() || state.has_carry()) return {};
  State next = state;
  next.set_played(state.played() + 1);
  next.set_games(state.games() + Games(trial.config().alphazero(), next.played()));
  if (next.played() >= TotalGenerations(trial, state)) return {};
  if (state.latest().generation() < state.played()) {
    const v1::TrainTask training = TrainingOf(trial, state);
    if (trained == nullptr || EndStep(training, *trained) < training.steps()) return {};
    next.mutable_latest()->set_artifact(trained->artifact());
  }
  // The first place is for training, which waits for all of this stage's games.
  Tasks tasks(1);
  AddSelfPlay(trial, next, tasks);
  return tasks;
}

bool IsComplete(const Trial& trial, const State& state) {
  return state.has_latest() && state.latest().generation() >= state.played() &&
         state.played() >= TotalGenerations(trial, state) && !IsEvaluationDue(trial, state);
}

bool IsDecidingMatch(const Trial& trial, const State& state) {
  return state.latest().generation() == TotalGenerations(trial, state) &&
         !nashconv::IsMeasured(trial);
}

}  // namespace agon::alphazero
