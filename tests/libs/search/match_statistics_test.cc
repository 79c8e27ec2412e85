#include "search/match_statistics.h"

#include "base/random.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

PairCounts Draw(int pairs, const std::array<float, 5>& chances, Rng& rng) {
  PairCounts counts{};
  for (int i = 0; i < pairs; ++i) ++counts[rng.Weighted(chances)];
  return counts;
}

TEST(SignTest, MatchesTheBinomialDistribution) {
  EXPECT_NEAR(SignTestPValue({1, 1, 50, 3, 5}), 56.0 / 1024, 1e-12);
  EXPECT_NEAR(SignTestPValue({25'000, 0, 0, 0, 25'000}), 0.50178, 1e-5);
}

TEST(SignTest, AnAllDrawMatchIsNoEvidence) { EXPECT_EQ(SignTestPValue({0, 0, 1000, 0, 0}), 1); }

TEST(SignTest, EqualPlayersPassNoMoreOftenThanTheErrorRate) {
  Rng rng(1);
  for (const int pairs : {5, 30, 200}) {
    int passes = 0;
    for (int match = 0; match < 4000; ++match) {
      passes += SignTestPValue(Draw(pairs, {2, 1, 4, 1, 2}, rng)) <= 0.05 ? 1 : 0;
    }
    EXPECT_LE(passes, 200) << pairs;
  }
}

TEST(MatchScore, ItsIntervalCoversTheTruthAbout95TimesIn100) {
  Rng rng(2);
  int covered = 0;
  for (int match = 0; match < 2000; ++match) {
    const ScoreInterval interval = MatchScore(Draw(50, {1, 0, 3, 2, 4}, rng));
    covered += interval.low <= 0.7 && 0.7 <= interval.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 1910, 50);
}

TEST(MatchScore, ACleanSweepIsNotCertainty) {
  const ScoreInterval interval = MatchScore({0, 0, 0, 0, 10});
  EXPECT_EQ(interval.score, 1);
  EXPECT_LT(interval.low, 0.8);
}

}  // namespace
}  // namespace agon
