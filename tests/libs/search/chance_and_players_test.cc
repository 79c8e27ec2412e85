// Search, exact values and matches in games with chance, several players or payoffs of their own.

#include <cmath>
#include <numeric>

#include "games/chance.h"
#include "games/conformance.h"
#include "games/moves.h"
#include "games/registry.h"
#include "methods/alphazero/training_positions.h"
#include "play/batched_play.h"
#include "play/match.h"
#include "search/rollout_evaluator.h"
#include "search/search.h"
#include "solvers/tabular_game.h"
#include "tests/support/matchers.h"
#include "tests/support/random_tree_game.h"

namespace agon {
namespace {

// Each player's expected return if every mover maximises its own.
PerPlayer<double> ExpectiMax(const State& state) {
  if (state.outcome()) return state.Returns();
  std::vector<Action> actions;
  state.LegalActions(actions);
  const Player mover = state.mover();
  PerPlayer<double> values{};
  for (size_t i = 0; i < actions.size(); ++i) {
    const std::unique_ptr<State> next = state.Clone();
    next->Play(actions[i]);
    const PerPlayer<double> later = ExpectiMax(*next);
    if (mover != kChance) {
      if (i == 0 || later[mover] > values[mover]) values = later;
      continue;
    }
    for (Player player = 0; player < state.players(); ++player) {
      values[player] += ChanceProbabilities(state, actions)[i] * later[player];
    }
  }
  return values;
}

// Equal logits, and the true values.
class Oracle final : public Evaluator {
 public:
  explicit Oracle(const GameInfo& info) : codec_(info) {}

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override {
    ASSERT_EQ(positions.size(), 1);
    ASSERT_NE(positions[0]->mover(), kChance);
    std::ranges::fill(outputs, 0.0F);
    codec_.Write(codec_.FromReturns(ExpectiMax(*positions[0])), positions[0]->mover(),
                 outputs.last(codec_.count()));
  }

 private:
  ValueCodec codec_;
};

// Calls `check` on games of every kind in which a player moves first.
void ForRandomTrees(const std::function<void(const Game&)>& check) {
  for (const auto& [players, zero_sum] :
       {std::pair(1, false), {2, true}, {2, false}, {3, false}, {kMaxPlayers, false}}) {
    for (int seed = 0; seed < 40; ++seed) {
      SCOPED_TRACE(absl::StrCat(players, " players, seed ", seed));
      const RandomTreeGame game(players, zero_sum, seed);
      if (!ChanceMoves(*game.NewState())) check(game);
    }
  }
}

TEST(ChanceSearch, ALongSearchProvesEveryPlayersExactValue) {
  ForRandomTrees([](const Game& game) {
    EXPECT_OK(CheckConformance(game, 5));
    const std::unique_ptr<State> start = game.NewState();
    const Player mover = start->mover();
    const PerPlayer<double> exact = ExpectiMax(*start);
    RolloutEvaluator rollouts(game.info(), 1);
    const SearchResult result =
        SearchAlone(game, *start, rollouts, {.simulations = 200'000, .c_puct = 100});
    const ValueCodec codec(game.info());
    ASSERT_TRUE(result.proven);
    EXPECT_NEAR(codec.ToReturn(result.value), exact[mover], 1e-4);
    ASSERT_EQ(result.other_values.size(), codec.count() - 1);
    for (int i = 1; i < codec.count(); ++i) {
      EXPECT_NEAR(codec.ToReturn(result.other_values[i - 1]),
                  exact[(mover + i) % game.info().players], 1e-4);
    }
    start->Play(result.best);
    EXPECT_NEAR(ExpectiMax(*start)[mover], exact[mover], 1e-4);
  });
}

TEST(ChanceSearch, OneVisitToADieGivesItsExactMeanWhateverTheSeed) {
  const auto game = LoadGame("pig(target=6,sides=3,moves=7)").value();
  const auto state = ReplayMoves(*game, "roll 2").value();
  const double rolling = ExpectiMax(*ReplayMoves(*game, "roll 2 roll").value())[0];
  Oracle oracle(game->info());
  std::vector<float> evaluation(EvaluationSize(game->info()));
  for (int seed = 0; seed < 10; ++seed) {
    Search search(*game);
    search.Start(*state, {.simulations = 1}, seed);
    while (const State* leaf = search.NextLeaf()) {
      oracle.Evaluate(std::array{leaf}, evaluation);
      search.Resume(evaluation);
    }
    // The root's own evaluation, and one visit to its first move.
    EXPECT_NEAR(search.Result().value, (ExpectiMax(*state)[0] + rolling) / 2, 1e-6);
  }
}

TEST(ChanceSearch, AThirdPlayerBlocksTheWinThatComesNext) {
  const auto game = LoadGame("connect_four(players=3)").value();
  // The first player has three in the first column, and moves after the third.
  const auto state = ReplayMoves(*game, "1 3 5 1 4 7 1 7").value();
  RolloutEvaluator rollouts(game->info(), 1);
  for (const int candidates : {0, 16}) {
    const SearchOptions options{.simulations = 300, .gumbel_candidates = candidates};
    EXPECT_EQ(game->ActionName(SearchAlone(*game, *state, rollouts, options).best), "1");
  }
}

TEST(ChanceValues, ALonePlayersBestResponseIsTheOptimum) {
  for (int seed = 0; seed < 20; ++seed) {
    const auto game = EnumerateGame(std::make_shared<RandomTreeGame>(1, false, seed), 1000).value();
    EXPECT_NEAR(game->Evaluate(UniformTable(*game), {}).value().best_response_values[0],
                ExpectiMax(*game->game()->NewState())[0], 1e-9);
  }
}

TEST(ChanceRecords, TheyReplayAndTrainEachPlayersValueFromTheMoverOn) {
  ForRandomTrees([](const Game& game) {
    const GameInfo& info = game.info();
    const std::unique_ptr<EvaluationQueue> rollouts = RolloutQueue(info, 1);
    const Seat seat{rollouts.get(), {.simulations = 8, .gumbel_candidates = 2}};
    const GameSetup setup{.seats = std::vector(info.players, seat)};
    const PlayedGame played = PlayGames(game, std::array{setup}, 1, {}).value()[0];
    const v1::GameRecord record = ToRecord(info, played);
    const SparsePositions positions = alphazero::TrainingPositions(game, record, 1).value();
    const ValueCodec codec(info);
    ASSERT_EQ(positions.values.size(), record.searches_size() * codec.count());
    for (int i = 0; i < codec.count(); ++i) {
      EXPECT_NEAR(codec.ToReturn(positions.values[i]),
                  played.returns[(game.NewState()->mover() + i) % info.players], 1e-4);
    }
  });
}

MatchTally PlayRollouts(const Game& game, int first_rollouts, int second_rollouts, int rotations) {
  const auto first = FixedOpponent(&game, first_rollouts);
  const auto second = FixedOpponent(&game, second_rollouts);
  const auto environment = EnvironmentOf({std::shared_ptr<const Game>(), &game});
  MatchTally tally;
  tally.Add(
      PlayRound(*environment, *first, *second, {.seed = 3, .rotations = rotations}, {}).value());
  return tally;
}

TEST(Rotations, EqualPlayersScoreAHalfAndAStrongerOneMoreInEveryKindOfGame) {
  std::vector<std::unique_ptr<Game>> games;
  games.push_back(LoadGame("pig(target=12)").value());
  games.push_back(LoadGame("connect_four(players=3)").value());
  games.push_back(std::make_unique<RandomTreeGame>(1, false, 2));
  games.push_back(std::make_unique<RandomTreeGame>(3, false, 2));
  for (const std::unique_ptr<Game>& game : games) {
    SCOPED_TRACE(absl::StrCat(game->info().spec, " with ", game->info().players));
    const MatchTally equal = PlayRollouts(*game, 0, 0, 2000);
    EXPECT_NEAR(equal.Score().estimate, 0.5, 0.02);
    EXPECT_EQ(equal.distinct_rotations(), 2000);
    const auto [wins, draws, losses] = equal.results();
    EXPECT_EQ(wins + draws + losses, 2000 * game->info().players);
    EXPECT_GT(PlayRollouts(*game, 50, 0, 200).Score().low, 0.5);
  }
}

}  // namespace
}  // namespace agon
