#include "math/ratings.h"

#include "agon/rng.h"
#include "math/match_statistics.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

Ratings::Pairing SimulatedPairing(int first, int second, double lead, Rng& rng) {
  constexpr int kGames = 100;
  int wins = 0;
  for (int game = 0; game < kGames; ++game) wins += rng.Uniform() < ScoreOf(lead) ? 1 : 0;
  return {first, second, static_cast<double>(wins) / kGames, kGames};
}

TEST(Ratings, OneLongMatchGivesItsElo) {
  Ratings ratings;
  ratings.Add(0);
  ratings.Observe(std::array{Ratings::Pairing{1, 0, 0.75, 1e5}});
  EXPECT_NEAR(ratings.Lead(1).estimate, EloOf(0.75), 0.1);
  EXPECT_NEAR(ratings.Lead(0, 1).estimate, -EloOf(0.75), 0.1);
}

TEST(Ratings, ACleanSweepIsLargeButFiniteAndVague) {
  Ratings ratings;
  ratings.Add(0);
  ratings.Observe(std::array{Ratings::Pairing{1, 0, 1, 100}});
  const auto [elo, low, high] = ratings.Lead(1);
  EXPECT_THAT(elo, AllOf(testing::Gt(700), testing::Lt(1200)));
  EXPECT_GT(high - low, 700);
}

// Each rung is 100 above the last, meets it and the anchor, and is then all that is kept.
TEST(Ratings, ALaddersIntervalHoldsTheTruthAboutAsOftenAsItSays) {
  constexpr int kLadders = 400;
  constexpr int kRungs = 12;
  Rng rng(1);
  int held = 0;
  for (int ladder = 0; ladder < kLadders; ++ladder) {
    Ratings ratings;
    ratings.Add(0);
    ratings.Observe(std::array{SimulatedPairing(1, 0, 0, rng)});
    for (int rung = 1; rung <= kRungs; ++rung) {
      ratings.Add(1);
      ratings.Observe(
          std::array{SimulatedPairing(2, 1, 100, rng), SimulatedPairing(2, 0, 100 * rung, rng)});
      ratings.Remove(1);
    }
    const Interval top = ratings.Lead(1);
    held += top.low <= 100 * kRungs && 100 * kRungs <= top.high ? 1 : 0;
  }
  EXPECT_THAT(held, AllOf(testing::Ge(0.91 * kLadders), testing::Le(0.99 * kLadders)));
}

}  // namespace
}  // namespace agon
