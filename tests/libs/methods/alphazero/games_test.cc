#include "methods/alphazero/games.h"

#include <set>

#include "games/moves.h"
#include "methods/alphazero/training_positions.h"
#include "play/batched_play.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"
#include "tests/support/toy_games.h"

namespace agon::alphazero {
namespace {

// Player 0 takes 1 and moves again, takes 2, and wins when player 1 takes the last 2.
v1::GameRecord ExtraTurnRecord(const Game& game) {
  PlayedGame played;
  const std::unique_ptr<State> state = game.NewState();
  for (const auto& [action, value] : {std::pair(1, 0.0F), {2, 0.5F}, {2, 0.0F}}) {
    state->Play(action);
    played.moves.push_back({action, state->AllScores(), {{action}, {1}, action, value}});
  }
  played.outcome = state->outcome().value_or(Outcome());
  played.returns = state->Returns();
  return ToRecord(game.info(), played);
}

TEST(GameRecords, ValueTargetsFollowThePlayer) {
  const TakeGame game(5, 10);
  const v1::GameRecord record = ExtraTurnRecord(game);
  EXPECT_THAT(TrainingPositions(game, record, 1).value().values, ElementsAre(1, 1, -1));
  const SparsePositions mixed = TrainingPositions(game, record, 0.5).value();
  EXPECT_THAT(mixed.values, ElementsAre(0.25, 0.5, -0.5));
  Positions batch;
  batch.Add(game.info(), mixed, 2, /*symmetry=*/nullptr);
  EXPECT_THAT(batch.policies, ElementsAre(0, 0, 1, Positions::kIllegal));
  EXPECT_EQ(Dump(DescribeRecord(game, record).value()),
            R"({"moves":["i","ii","ii"],"scores":[[1.0,0.0],[3.0,0.0],[3.0,2.0]]})");
}

TEST(GameRecords, OneThatDisagreesWithTheRulesIsRefused) {
  const TakeGame game(5, 10);
  using Edit = std::function<void(v1::GameRecord&)>;
  for (const Edit& edit : std::vector<Edit>{
           [](auto& record) { record.set_actions(2, 3); },
           [](auto& record) { record.set_actions(0, 1000); },
           [](auto& record) { record.set_scores(0, 9); },
           [](auto& record) { record.clear_scores(); },
           [](auto& record) { record.clear_returns(); },
           [](auto& record) { record.set_end_reason("other"); },
           [](auto& record) { record.mutable_searches(0)->set_actions(0, 1000); },
           [](auto& record) { record.mutable_searches(0)->set_policy(0, -1); },
           [](auto& record) { record.mutable_searches(0)->clear_policy(); },
           [](auto& record) { record.mutable_searches(0)->set_surprise(-1); },
           [](auto& record) { record.mutable_searches(0)->set_surprise(101); },
           [](auto& record) { record.mutable_searches(1)->set_move(7); },
       }) {
    v1::GameRecord record = ExtraTurnRecord(game);
    edit(record);
    EXPECT_THAT(TrainingPositions(game, record, 1).status().message(), HasSubstr("game 0: "));
  }
}

TEST(GameRecords, AGameAtItsMoveCapSaysSoAndIsWorthZeroToBoth) {
  const TakeGame game(50, 6);
  const v1::GameRecord record = ToRecord(
      game.info(), PlayGames(game, std::array{GameSetup{{Seat(), Seat()}}}, 1, {}).value()[0]);
  EXPECT_EQ(record.end_reason(), "move_cap");
  EXPECT_THAT(record.returns(), ElementsAre(0, 0));
  EXPECT_OK(DescribeRecord(game, record));
}

TEST(Positions, ASymmetryMovesThePolicyWithTheBoard) {
  const auto game = LoadGame("connect_four").value();
  SparsePositions original;
  original.Add(game->info(), *ReplayMoves(*game, "1111112").value())[0].probability = 1;
  SparsePositions image;
  image.Add(game->info(), *ReplayMoves(*game, "7777776").value())[5].probability = 1;
  Positions expected;
  expected.Add(game->info(), image, 0, /*symmetry=*/nullptr);
  Positions mirrored;
  mirrored.Add(game->info(), original, 0, game->info().symmetries.data());
  EXPECT_EQ(mirrored.encodings, expected.encodings);
  EXPECT_EQ(mirrored.policies, expected.policies);
}

class BatchWatcher final : public Evaluator {
 public:
  BatchWatcher(const BoardModel& model, size_t& largest)
      : network_(OnCpu(model)), largest_(&largest) {}

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override {
    *largest_ = std::max(*largest_, positions.size());
    network_->Evaluate(positions, outputs);
  }

 private:
  std::unique_ptr<Evaluator> network_;
  size_t* largest_;
};

TEST(SelfPlay, ParallelGamesSetsTheLargestBatch) {
  const v1::AlphaZeroConfig config = ShippedConfig("smoke/connect_four").alphazero();
  v1::SelfPlayTask task;
  task.set_games(12);
  *task.mutable_search() = config.search();
  *task.mutable_self_play() = config.self_play();
  for (const int parallel : {1, 5}) {
    task.mutable_self_play()->set_parallel_games(parallel);
    size_t largest = 0;
    ASSERT_OK(PlaySelfPlay(task, BusyModel(), {}, [&](const BoardModel& model) {
      return std::make_unique<BatchWatcher>(model, largest);
    }));
    EXPECT_EQ(largest, parallel);
  }
}

TEST(Match, VariesItsOpeningsAndSplitsEveryPairBetweenEqualModels) {
  const BoardModel model = BusyModel();
  v1::MatchTask task;
  task.set_games(60);
  task.set_opening_moves(4);
  *task.mutable_search() = ShippedConfig("smoke/connect_four").alphazero().search();
  const v1::MatchResult result = PlayMatch(task, model, &model, {}).value();
  std::set<uint64_t> fingerprints;
  for (const v1::MatchResult::Rotation& pair : result.rotations()) {
    fingerprints.insert(pair.fingerprints().begin(), pair.fingerprints().end());
    EXPECT_EQ(pair.results(0), -pair.results(1));
  }
  EXPECT_GE(fingerprints.size(), 28);
}

TEST(Match, ASequentialOneStopsOnceItIsDecided) {
  const BoardModel model = BusyModel();
  v1::MatchTask task;
  task.set_games(400);
  task.set_opening_moves(4);
  task.set_opponent("random");
  task.set_error_rate(0.05);
  task.set_margin_elo(100);
  *task.mutable_search() = ShippedConfig("smoke/connect_four").alphazero().search();
  EXPECT_LE(PlayMatch(task, model, nullptr, {}).value().rotations_size(), 24);
  EXPECT_LE(PlayMatch(task, model, &model, {}).value().rotations_size(), 40);
}

}  // namespace
}  // namespace agon::alphazero
