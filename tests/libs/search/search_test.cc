#include "search/search.h"

#include <cmath>
#include <numeric>
#include <set>

#include "games/moves.h"
#include "games/registry.h"
#include "play/batched_play.h"
#include "search/rollout_evaluator.h"
#include "solvers/tabular_game.h"
#include "tests/support/matchers.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

// Fills each position's outputs with a function of the position.
class FakeEvaluator final : public Evaluator {
 public:
  using Fill = std::function<void(const State&, std::span<float>)>;

  explicit FakeEvaluator(Fill fill) : fill_(std::move(fill)) {}

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override {
    const size_t width = outputs.size() / positions.size();
    for (size_t i = 0; i < positions.size(); ++i) {
      fill_(*positions[i], outputs.subspan(i * width, width));
    }
  }

 private:
  Fill fill_;
};

void Arbitrary(const State& state, std::span<float> outputs) {
  Rng rng(state.Hash());
  for (float& output : outputs) output = static_cast<float>(2 * rng.Uniform() - 1);
}

SearchResult Think(const Game& game, const State& state, int simulations,
                   FakeEvaluator::Fill fill = Arbitrary) {
  FakeEvaluator evaluator(std::move(fill));
  return SearchAlone(game, state, evaluator, {.simulations = simulations});
}

// Calls `check` on every position of some random games.
void ForRandomPositions(const Game& game, int playouts,
                        const std::function<void(const State&)>& check) {
  Rng rng(5);
  for (int i = 0; i < playouts; ++i) {
    for (auto state = game.NewState(); !state->outcome(); state->Play(state->RandomAction(rng))) {
      check(*state);
    }
  }
}

void ExpectPerfect(const State& state, const SearchResult& result) {
  const int exact = Solve(state);
  const std::unique_ptr<State> next = state.Clone();
  next->Play(result.best);
  EXPECT_EQ(Solve(*next), exact) << state.ToString();
  if (result.proven) {
    EXPECT_EQ(result.value, state.mover() == 0 ? exact : -exact) << state.ToString();
  }
}

TEST(Search, IsSurprisedByWhatTheEvaluatorDidNotSee) {
  const auto game = LoadGame("connect_four").value();
  const auto surprise = [&](std::string_view moves, int simulations) {
    const auto indifferent = [](const State&, std::span<float> outputs) {
      std::ranges::fill(outputs, 0);
    };
    return Think(*game, *ReplayMoves(*game, moves).value(), simulations, indifferent).surprise;
  };
  EXPECT_NEAR(surprise("", 70), 0, 0.01);
  // Only one of seven moves stops a four, which only a search sees.
  EXPECT_NEAR(surprise("12121", 0), 0, 1e-6);
  EXPECT_NEAR(surprise("12121", 70), std::log(7), 0.3);
  // An open three is proven to win, where the evaluator saw a draw.
  EXPECT_EQ(surprise("3344", 500), 1);
  // The rules see a win at once, and the evaluator is not asked.
  EXPECT_EQ(surprise("121212", 70), 0);
}

TEST(Search, AgreesWithAnExactSolverWhenPlayersMoveTwice) {
  for (int pile = 4; pile <= 9; ++pile) {
    const TakeGame game(pile, 6);
    ForRandomPositions(game, 10, [&](const State& state) {
      const SearchResult result = Think(game, state, 100'000);
      EXPECT_TRUE(result.proven);
      ExpectPerfect(state, result);
    });
  }
}

TEST(Search, BacksUpValuesByPlayerAndNotByDepth) {
  // Too few simulations for a proof: only the evaluator's values can lead the way.
  const TakeGame game(11, 9);
  const auto exact = [](const State& state, std::span<float> outputs) {
    std::ranges::fill(outputs, 0.0F);
    outputs.back() = static_cast<float>(state.mover() == 0 ? Solve(state) : -Solve(state));
  };
  ForRandomPositions(game, 6, [&](const State& s) { ExpectPerfect(s, Think(game, s, 30, exact)); });
}

TEST(Search, ProofsAreNeverWrongInTicTacToe) {
  const auto game = LoadGame("tic_tac_toe").value();
  int proofs = 0;
  ForRandomPositions(*game, 100, [&](const State& state) {
    const SearchResult result = Think(*game, state, 200);
    if (!result.proven) return;
    ++proofs;
    ExpectPerfect(state, result);
  });
  EXPECT_GT(proofs, 200);
}

TEST(Search, AWinInOneIsWorthOneInBothSeatsAndNeedsNoEvaluation) {
  const auto game = LoadGame("connect_four").value();
  for (const char* moves : {"121212", "7121216"}) {
    const auto state = ReplayMoves(*game, moves);
    const SearchResult result = Think(*game, **state, 50, [](auto&&...) { ADD_FAILURE(); });
    EXPECT_EQ(result.value, 1);
    EXPECT_THAT(result.policy, ElementsAre(1, 0, 0, 0, 0, 0, 0));
  }
}

TEST(Search, ThePolicyDropsProvenLossesUnlessEveryMoveLoses) {
  const auto game = LoadGame("connect_four").value();
  const SearchResult block = Think(*game, *ReplayMoves(*game, "12121").value(), 300);
  EXPECT_THAT(block.policy, ElementsAre(1, 0, 0, 0, 0, 0, 0));

  const SearchResult lost = Think(*game, *ReplayMoves(*game, "33445").value(), 300);
  EXPECT_EQ(lost.value, -1);
  EXPECT_THAT(lost.policy, Each(testing::Gt(0)));
}

TEST(Search, WithNoSimulationsItRepeatsTheEvaluator) {
  const auto game = LoadGame("connect_four").value();
  const SearchResult result = Think(
      *game, *ReplayMoves(*game, "7121216").value(), 0, [](const State&, std::span<float> out) {
        std::ranges::copy(std::array{0.F, 0.F, std::log(4.F), 0.F, 0.F, 0.F, 0.F, -0.25F},
                          out.begin());
      });
  EXPECT_EQ(result.best, 2);
  EXPECT_FLOAT_EQ(result.policy[2], 0.4);
  EXPECT_EQ(result.value, -0.25);
}

TEST(Search, ExtremeOutputsNeverGiveAnIllegalMove) {
  const auto game = LoadGame("connect_four(rows=4,columns=5)").value();
  const auto extreme = [](const State& state, std::span<float> outputs) {
    const std::array values = {NAN, HUGE_VALF, -HUGE_VALF, 3e38F, -3e38F, 0.F};
    Rng rng(state.Hash());
    const size_t first = rng.Below(values.size());
    for (float& output : outputs) output = values[first + rng.Below(values.size() - first)];
  };
  for (const int simulations : {0, 1, 40}) {
    ForRandomPositions(*game, 30, [&](const State& state) {
      const SearchResult result = Think(*game, state, simulations, extreme);
      EXPECT_OK(PlayIfLegal(*game, *state.Clone(), result.best));
      EXPECT_NEAR(std::accumulate(result.policy.begin(), result.policy.end(), 0.0), 1, 1e-5);
      EXPECT_LE(std::abs(result.value), 1);
    });
  }
}

std::vector<uint64_t> PlayMany(const Game& game, EvaluationQueue& queue, int batch_size,
                               size_t count = 24) {
  const Seat seat{&queue, {.simulations = 20, .noise_weight = 0.25}, 1, 6, 0.3F};
  std::vector<GameSetup> setups(count, {{seat, seat}});
  for (size_t i = 0; i < setups.size(); ++i) setups[i].start.seed = i;
  const std::vector<PlayedGame> games = PlayGames(game, setups, batch_size, {}).value();
  std::vector<uint64_t> fingerprints(games.size());
  std::ranges::transform(games, fingerprints.begin(), &PlayedGame::Fingerprint);
  return fingerprints;
}

// Like a GPU, it writes a batch's outputs only when asked to finish. It lists each batch's hashes.
class LateEvaluator final : public Evaluator {
 public:
  explicit LateEvaluator(std::vector<std::vector<uint64_t>>& batches) : batches_(&batches) {}

  void Evaluate(std::span<const State* const> /*positions*/,
                std::span<float> /*outputs*/) override {
    ADD_FAILURE();
  }

  void Begin(std::span<const State* const> positions, std::span<float> outputs) override {
    EXPECT_THAT(outputs_, IsEmpty()) << "a batch is still in flight";
    computed_.resize(outputs.size());
    FakeEvaluator(Arbitrary).Evaluate(positions, computed_);
    std::ranges::fill(outputs, NAN);
    outputs_ = outputs;
    std::vector<uint64_t>& hashes = batches_->emplace_back();
    for (const State* position : positions) hashes.push_back(position->Hash());
  }

  void Finish() override { std::ranges::copy(computed_, std::exchange(outputs_, {}).begin()); }

 private:
  std::vector<std::vector<uint64_t>>* batches_;
  std::vector<float> computed_;
  std::span<float> outputs_;
};

TEST(BatchedPlay, GamesDependNeitherOnTheBatchNorOnTheCacheNorOnWhenOutputsCome) {
  const auto game = LoadGame("connect_four").value();
  EvaluationQueue plain(game->info(), std::make_unique<FakeEvaluator>(Arbitrary),
                        EvaluationQueue::kNoSharing);
  const std::vector<uint64_t> alone = PlayMany(*game, plain, 1);
  EXPECT_THAT(std::set(alone.begin(), alone.end()), SizeIs(24));
  EXPECT_EQ(plain.counts().evaluations, plain.counts().lookups);
  for (const size_t cache_bytes : {1, 2000, 1 << 20}) {
    for (const int batch_size : {2, 7, 100}) {
      std::vector<std::vector<uint64_t>> batches;
      EvaluationQueue cached(game->info(), std::make_unique<LateEvaluator>(batches), cache_bytes);
      EXPECT_EQ(PlayMany(*game, cached, batch_size), alone);
      EXPECT_LT(cached.counts().evaluations, cached.counts().lookups);
      EXPECT_THAT(batches, SizeIs(cached.counts().batches));
    }
  }
}

TEST(BatchedPlay, BatchesAreFullOfDistinctPositionsUntilGamesRunOut) {
  constexpr size_t kBatchSize = 16;
  const auto game = LoadGame("connect_four").value();
  std::vector<std::vector<uint64_t>> batches;
  EvaluationQueue queue(game->info(), std::make_unique<LateEvaluator>(batches));
  PlayMany(*game, queue, kBatchSize, 16 * kBatchSize);
  size_t full = 0;
  for (const std::vector<uint64_t>& batch : batches) {
    EXPECT_THAT(std::set(batch.begin(), batch.end()), SizeIs(batch.size()));
    EXPECT_LE(batch.size(), kBatchSize);
    full += batch.size() == kBatchSize ? 1 : 0;
  }
  EXPECT_GT(full, batches.size() * 85 / 100);
}

TEST(BatchedPlay, RolloutsBeatARandomPlayerFromEitherSeat) {
  const auto game = LoadGame("connect_four").value();
  const std::unique_ptr<EvaluationQueue> rollouts = RolloutQueue(game->info(), 1);
  const Seat strong{rollouts.get(), {.simulations = 200}};
  const std::array setups = {GameSetup{{strong, Seat()}}, GameSetup{{Seat(), strong}}};
  const std::vector<PlayedGame> games = PlayGames(*game, setups, 2, {}).value();
  EXPECT_EQ(games[0].outcome.winner, 0);
  EXPECT_EQ(games[1].outcome.winner, 1);
}

TEST(BatchedPlay, StopsWhenAsked) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(
      PlayGames(TakeGame(5, 5), std::array{GameSetup{{Seat(), Seat()}}}, 1, stop.get_token()),
      Fails(Code::kCancelled, ""));
}

TEST(Induction, AgainstPerfectPlayNobodyGainsEvenWithExtraTurns) {
  for (const int pile : {4, 5, 6}) {
    const auto game = EnumerateGame(std::make_shared<TakeGame>(pile, 6), 10'000).value();
    const ExactValues exact =
        game->Evaluate(game->SolveByInduction().value_or(UniformTable(*game)), {}).value();
    const int result = Solve(*game->game()->NewState());
    const auto expected =
        ElementsAre(testing::DoubleNear(result, 1e-9), testing::DoubleNear(-result, 1e-9));
    EXPECT_THAT(exact.values, expected);
    EXPECT_THAT(exact.best_response_values, expected);
  }
}

TEST(Search, ExploitsAPredictableOpponentAsWellAsTheExactBestResponse) {
  const auto game = LoadGame("tic_tac_toe").value();
  FakeEvaluator uniform(
      [](const State&, std::span<float> outputs) { std::ranges::fill(outputs, 0.0F); });
  const auto value = [&](Player best_responder) {
    return SearchAlone(*game, *game->NewState(), uniform,
                       {.simulations = 100'000, .best_responder = best_responder})
        .value;
  };
  const auto listed = EnumerateGame(LoadGame("tic_tac_toe").value(), 10'000).value();
  EXPECT_NEAR(value(0), listed->Evaluate(UniformTable(*listed), {}).value().best_response_values[0],
              0.05);
  EXPECT_NEAR(value(kNobody), 0, 0.05);
}

}  // namespace
}  // namespace agon
