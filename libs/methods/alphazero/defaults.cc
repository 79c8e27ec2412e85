#include "methods/alphazero/defaults.h"

#include <algorithm>
#include <cmath>

#include "games/action_places.h"
#include "games/random_play.h"
#include "methods/alphazero/architecture.h"
#include "nn/residual_network.h"

namespace agon::alphazero {
namespace {

// Short generations give a network many steps of improvement for its time. These count positions.
constexpr double kGenerationSize = 6000;
constexpr double kLeastWindow = 20'000;
// So that a small machine's cores all have work until a stage is nearly over.
constexpr int kTasksPerGeneration = 4;
// On a smaller board, a dense layer has few weights anyway.
constexpr int kLeastCellsForCellHeads = 16;
// The result is a noisy target, and a search's value a biased one. A target looks ahead by about
// this share of a game: 1 / (1 - lambda) moves.
constexpr double kHorizonShare = 0.18;
// A longer game makes every match dear.
constexpr double kMovesOfLongGame = 25;

int Within(double value, int least, int most) {
  return static_cast<int>(std::lround(std::clamp<double>(value, least, most)));
}

double InHundredths(double value) { return std::round(100 * value) / 100; }

// Builds the config of suggestions. A key that was tuned together with another is suggested only if
// that one is left to be, too.
class Advisor {
 public:
  Advisor(const Game& game, const v1::AlphaZeroConfig& plain, const v1::AlphaZeroConfig& written)
      : game_(game),
        info_(game.info()),
        play_(MeasureRandomPlay(game)),
        plain_(plain),
        written_(written) {}

  v1::AlphaZeroConfig Advise(const BoardModel* initial_model) && {
    ChooseHeads(initial_model);
    if (info_.players == 2 && !info_.payoffs) {
      advice_.mutable_evaluation()->set_ladder_games(is_long() ? 60 : 100);
    }
    // With dice, or other payoffs, values are small and noisy, and the plain defaults do better.
    if (info_.players != 2 || info_.payoffs || info_.num_chance_actions > 0)
      return std::move(advice_);
    ChooseSearch();
    ChooseGenerations();
    ChooseTraining();
    ChooseEvaluation();
    return std::move(advice_);
  }

 private:
  bool is_long() const { return play_.moves >= kMovesOfLongGame; }

  void ChooseHeads(const BoardModel* initial_model) {
    bool cells = written_.network().heads() == kCellHeads;
    if (!written_.network().has_heads()) {
      cells = initial_model != nullptr
                  ? HasCellHeads(initial_model->graph)
                  : !written_.network().has_head_channels() &&
                        info_.rows * info_.columns >= kLeastCellsForCellHeads &&
                        !FindActionPlaces(game_).empty();
    }
    advice_.mutable_network()->set_heads(cells ? kCellHeads : kDenseHeads);
    if (cells && info_.has_owners) advice_.mutable_training()->set_ownership_weight(2);
  }

  void ChooseSearch() {
    v1::SearchConfig& search = *advice_.mutable_search();
    if (info_.won_on_points) {
      search.set_score_weight(0.5);
      search.set_score_scale(std::max(0.01, InHundredths(play_.margin)));
    }
    if (written_.self_play().has_gumbel_candidates() &&
        written_.self_play().gumbel_candidates() == 0)
      return;
    if (!written_.search().has_simulations()) {
      search.set_initial_simulations(16);
      search.set_simulations(32);
    }
    v1::SelfPlayConfig& self_play = *advice_.mutable_self_play();
    self_play.set_gumbel_candidates(8);
    self_play.set_gumbel_least_spread(0.02);
    // Gumbel search draws its own candidates, which is noise enough.
    if (!written_.self_play().has_noise_alpha()) self_play.set_noise_weight(0);
    if (!written_.self_play().has_temperature_moves()) self_play.set_temperature(0);
    self_play.set_final_temperature(0);
  }

  void ChooseGenerations() {
    v1::SelfPlayConfig& self_play = *advice_.mutable_self_play();
    int games = written_.self_play().games();
    if (!written_.self_play().has_games()) {
      games =
          kTasksPerGeneration * Within(kGenerationSize / play_.moves / kTasksPerGeneration, 4, 125);
      self_play.set_games(games);
      self_play.set_initial_games(games / 2);
    }
    const int most = plain_.self_play().games_per_task();
    self_play.set_games_per_task(
        std::clamp((games + kTasksPerGeneration - 1) / kTasksPerGeneration, 1, most));
    v1::TrainingConfig& training = *advice_.mutable_training();
    training.set_window_games(std::max(2 * games, Within(kLeastWindow / play_.moves, 1, 1000)));
    training.set_window_growth(0.2);
    // Its generations are small, so it takes more of them to fill the same window.
    if (!written_.self_play().has_games()) training.set_window_generations(100);
  }

  void ChooseTraining() {
    v1::TrainingConfig& training = *advice_.mutable_training();
    const v1::TrainingConfig& given = written_.training();
    if (given.has_optimizer() ? given.optimizer() == "muon" : !given.has_learning_rate()) {
      training.set_optimizer("muon");
      training.set_learning_rate(0.005);
    }
    training.set_batch_size(128);
    training.set_samples_per_position(2);
    training.set_value_lambda(
        std::clamp(InHundredths(1 - 1 / (kHorizonShare * play_.moves)), 0.75, 0.98));
  }

  void ChooseEvaluation() {
    v1::EvaluationConfig& evaluation = *advice_.mutable_evaluation();
    evaluation.set_every(std::max(plain_.evaluation().every(), plain_.generations() / 8));
    if (!is_long()) return;
    if (!written_.evaluation().has_promotion_error_rate()) evaluation.set_games(100);
    evaluation.set_opponent_games(20);
    evaluation.set_simulations(16);
  }

  const Game& game_;
  const GameInfo& info_;
  const RandomPlay play_;
  const v1::AlphaZeroConfig& plain_;
  const v1::AlphaZeroConfig& written_;
  v1::AlphaZeroConfig advice_;
};

}  // namespace

void DeriveDefaults(const Game& game, const v1::AlphaZeroConfig& plain,
                    const BoardModel* initial_model, v1::AlphaZeroConfig& written) {
  v1::AlphaZeroConfig advice = Advisor(game, plain, written).Advise(initial_model);
  advice.MergeFrom(written);
  written = std::move(advice);
}

}  // namespace agon::alphazero
