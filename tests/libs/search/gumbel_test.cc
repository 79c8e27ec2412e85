#include "search/gumbel.h"

#include <numeric>

#include "games/registry.h"
#include "math/softmax.h"
#include "search/rollout_evaluator.h"
#include "search/search.h"
#include "tests/support/matchers.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

using Moves = std::vector<GumbelRoot::Move>;

// Visits moves whose values are known exactly. One worth -1 is proven lost by its first visit.
GumbelRoot::Improvement Explore(const std::vector<float>& priors, Moves& moves, int candidates,
                                int simulations, Rng& rng) {
  GumbelRoot root;
  root.Start(priors, priors, 0, candidates, simulations, rng);
  for (int i = 0; i < simulations; ++i) {
    GumbelRoot::Move& move = moves[root.Next(moves)];
    EXPECT_FALSE(move.lost);
    ++move.visits;
    move.lost = move.value == -1;
  }
  return root.Improve(moves);
}

TEST(GumbelRoot, EachPhaseHalvesTheCandidatesAndGetsAnEqualBudget) {
  Rng rng(1);
  Moves moves(12);
  Explore(std::vector(12, 1.0F / 12), moves, 8, 48, rng);
  std::ranges::sort(moves, {}, &GumbelRoot::Move::visits);
  std::vector<int> visits(moves.size());
  std::ranges::transform(moves, visits.begin(), &GumbelRoot::Move::visits);
  EXPECT_THAT(visits, ElementsAre(0, 0, 0, 0, 2, 2, 2, 2, 6, 6, 14, 14));
}

TEST(GumbelRoot, AmongEqualMovesItSamplesThePriorAndKeepsIt) {
  const std::vector<float> priors = {0.6F, 0.3F, 0.1F};
  Rng rng(2);
  std::array<int, 3> chosen{};
  for (int i = 0; i < 2000; ++i) {
    Moves moves(3);
    const GumbelRoot::Improvement result = Explore(priors, moves, 2, 4, rng);
    ++chosen[result.best];
    ASSERT_THAT(result.policy, testing::Pointwise(testing::FloatNear(1e-5), priors));
  }
  for (size_t i = 0; i < chosen.size(); ++i) EXPECT_NEAR(chosen[i], 2000 * priors[i], 70);
}

TEST(GumbelRoot, WithAnyBudgetItsPolicyIsNoWorseThanThePriorAndShunsLostMoves) {
  Rng rng(3);
  for (int trial = 0; trial < 500; ++trial) {
    Moves moves(1 + rng.Below(9));
    std::vector<float> priors(moves.size());
    for (size_t i = 0; i < moves.size(); ++i) {
      priors[i] = static_cast<float>(4 * rng.Uniform());
      moves[i].value = i > 0 && rng.Below(3) == 0 ? -1 : static_cast<float>(rng.Uniform() - 0.5);
    }
    Softmax(priors);
    const int budget = static_cast<int>(moves.size() + rng.Below(20));
    const GumbelRoot::Improvement result = Explore(priors, moves, 16, budget, rng);
    double gain = 0;
    for (size_t i = 0; i < moves.size(); ++i) {
      gain += (result.policy[i] - priors[i]) * moves[i].value;
      EXPECT_TRUE(!moves[i].lost || result.policy[i] == 0);
    }
    EXPECT_GE(gain, -1e-5);
    EXPECT_FALSE(moves[result.best].lost);
    EXPECT_NEAR(std::accumulate(result.policy.begin(), result.policy.end(), 0.0), 1, 1e-5);
  }
}

TEST(GumbelRoot, AClearlyBetterMoveSurvivesEveryHalving) {
  Rng rng(5);
  for (int better = 0; better < 8; ++better) {
    Moves moves(8, {.value = -0.9F});
    moves[better].value = 0.9F;
    EXPECT_EQ(Explore(std::vector(8, 0.125F), moves, 8, 24, rng).best, better);
    EXPECT_EQ(moves[better].visits, 1 + 2 + 4);
  }
}

TEST(GumbelRoot, AnUnvisitedMoveIsWorthAMixtureOfTheKnownValues) {
  const std::vector<float> priors = {0.6F, 0.2F, 0.2F};
  Rng rng(6);
  GumbelRoot root;
  root.Start(priors, priors, /*value=*/0.4F, 2, 4, rng);
  // The mixture is (0.4 + 4 * (0.6 * 0.1 + 0.2 * 0.3) / 0.8) / 5 = 0.2, and sigma is 0.15 * 52.
  const Moves moves = {{.visits = 2, .value = 0.1F}, {.visits = 2, .value = 0.3F}, {}};
  EXPECT_THAT(root.Improve(moves).policy,
              testing::Pointwise(testing::FloatNear(1e-3), {0.302F, 0.479F, 0.219F}));
}

TEST(GumbelSearch, PlaysPerfectlyWhenPlayersMoveTwice) {
  const TakeGame game(8, 6);
  RolloutEvaluator evaluator(game.info(), 1);
  Rng rng(4);
  for (int playout = 0; playout < 10; ++playout) {
    for (auto state = game.NewState(); !state->outcome(); state->Play(state->RandomAction(rng))) {
      const auto next = state->Clone();
      next->Play(
          SearchAlone(game, *state, evaluator, {.simulations = 2000, .gumbel_candidates = 4}).best);
      EXPECT_EQ(Solve(*next), Solve(*state)) << state->ToString();
    }
  }
}

}  // namespace
}  // namespace agon
