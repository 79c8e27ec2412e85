#include "methods/alphazero/replay_window.h"

#include <array>
#include <cmath>

#include "methods/game_records.h"
#include "play/game_episode.h"
#include "store/local_store.h"
#include "tests/support/matchers.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"
#include "tests/support/toy_games.h"

namespace agon::alphazero {
namespace {

// Each position's value is its number in the window, in hundredths, so that a sample names it.
class ReplayWindowTest : public testing::Test {
 protected:
  static constexpr std::array<Action, 3> kMoves = {1, 2, 2};

  // Stores a game for every three surprises, and moves the window to them.
  void Fill(const std::vector<float>& surprises) {
    const auto games = static_cast<int>(surprises.size() / kMoves.size());
    ASSERT_OK(run_.Create());
    v1::CommitResultRequest result = run_.Result(0, 0, 0, 0);
    for (int id = 0; id < games; ++id) *result.add_games() = Record(id, surprises);
    ASSERT_OK(store_.CommitResult(result));
    ASSERT_OK(store_.CommitResult(run_.Result(0, 1, games, 0)));
    v1::CommitStageRequest close = run_.Stage(1);
    close.mutable_trial()->set_games(games);
    ASSERT_OK(store_.CommitStage(close));

    v1::Task task;
    *task.mutable_id() = result.task();
    v1::TrainTask training;
    training.set_end_game(games);
    training.mutable_training()->set_value_lambda(0);
    ASSERT_OK(window_.MoveTo(TaskContext(task, store_, "cpu", {}), game_, training));
  }

  // How often each position is drawn.
  std::vector<double> Frequencies(double surprise_share) const {
    constexpr int kSamples = 40'000;
    v1::TrainingConfig config;
    config.set_surprise_share(surprise_share);
    Rng rng(1);
    std::vector<double> frequencies(window_.positions());
    for (const float value : window_.Sample(game_.info(), kSamples, config, rng).values) {
      frequencies.at(std::lround(100 * value)) += 1.0 / kSamples;
    }
    return frequencies;
  }

 private:
  v1::GameRecord Record(int id, const std::vector<float>& surprises) const {
    PlayedGame played;
    const std::unique_ptr<State> state = game_.NewState();
    for (const Action action : kMoves) {
      const size_t number = id * kMoves.size() + played.moves.size();
      state->Play(action);
      played.moves.push_back({action,
                              state->AllScores(),
                              {.actions = {action},
                               .policy = {1},
                               .value = static_cast<float>(number) / 100,
                               .surprise = surprises[number]}});
    }
    played.outcome = state->outcome().value_or(Outcome());
    played.returns = state->Returns();
    v1::GameRecord record = ToRecord(game_.info(), played);
    record.set_id(id);
    return record;
  }

  TakeGame game_{5, 10};
  TempDir data_;
  LocalStore store_{{.data_dir = data_.path()}};
  RunWriter run_{store_, "run"};
  ReplayWindow window_;
};

auto AreAbout(const std::vector<double>& frequencies) {
  return testing::Pointwise(testing::DoubleNear(0.01), frequencies);
}

TEST_F(ReplayWindowTest, DrawsItsShareInProportionToSurpriseAndTheRestUniformly) {
  // The largest counts as 1.
  Fill({0, 0.2, 0, 0, 0, 0, 7, 0, 0.8, 0, 0, 0});
  EXPECT_THAT(Frequencies(0), AreAbout(std::vector(12, 1.0 / 12)));
  EXPECT_THAT(Frequencies(0.4),
              AreAbout({0.05, 0.09, 0.05, 0.05, 0.05, 0.05, 0.25, 0.05, 0.21, 0.05, 0.05, 0.05}));
}

TEST_F(ReplayWindowTest, GamesWithoutSurprisesAreDrawnUniformly) {
  Fill({0, 0, 0, 0, 0, 0});
  EXPECT_THAT(Frequencies(0.9), AreAbout(std::vector(6, 1.0 / 6)));
}

}  // namespace
}  // namespace agon::alphazero
