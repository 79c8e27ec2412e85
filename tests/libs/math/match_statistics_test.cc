#include "math/match_statistics.h"

#include <cmath>
#include <map>

#include "base/random.h"
#include "play/match.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

// The chances are those of 0 to 4 half-points in a pair of games.
double DrawScore(const std::array<float, 5>& chances, Rng& rng) {
  return static_cast<double>(rng.Weighted(chances)) / 4;
}

ScoreCounts Draw(int pairs, const std::array<float, 5>& chances, Rng& rng) {
  ScoreCounts counts;
  for (int i = 0; i < pairs; ++i) ++counts[DrawScore(chances, rng)];
  return counts;
}

using Verdict = SequentialTest::Verdict;

struct Ends {
  std::map<Verdict, int> verdicts;
  int pairs = 0;
};

// Of 400 matches in which the test is asked after every pair.
Ends PlayUntilDecided(const std::array<float, 5>& chances, const SequentialTest& test) {
  Rng rng(1);
  Ends ends;
  for (int match = 0; match < 400; ++match) {
    ScoreCounts counts;
    for (int pair = 0; pair < 1000 && test.Judge(counts) == Verdict::kUndecided; ++pair) {
      ++counts[DrawScore(chances, rng)];
      ++ends.pairs;
    }
    ++ends.verdicts[test.Judge(counts)];
  }
  return ends;
}

TEST(SequentialTest, AskingAfterEveryPairKeepsBothErrorRates) {
  // Each of these has an expected score of 0.5.
  for (const std::array<float, 5>& chances :
       {std::array<float, 5>{2, 1, 4, 1, 2}, {1, 0, 0, 0, 1}, {1, 0, 0, 2, 0}}) {
    EXPECT_LE(PlayUntilDecided(chances, {0.1, 1}).verdicts[Verdict::kStronger], 40);
  }
  EXPECT_LE(PlayUntilDecided({2, 0, 4, 0, 4}, {0.1, EloOf(0.6)}).verdicts[Verdict::kBelowMargin],
            40);
}

TEST(SequentialTest, AClearLeadOrDeficitIsFoundSoon) {
  Ends ahead = PlayUntilDecided({1, 0, 3, 0, 6}, {});
  EXPECT_GE(ahead.verdicts[Verdict::kStronger], 396);
  EXPECT_LT(ahead.pairs, 400 * 25);
  Ends behind = PlayUntilDecided({6, 0, 3, 0, 1}, {});
  EXPECT_GE(behind.verdicts[Verdict::kBelowMargin], 396);
  EXPECT_LT(behind.pairs, 400 * 25);
}

TEST(SequentialTest, ASweepNeedsSevenPairsAndDrawsAreNoLead) {
  const SequentialTest test;
  EXPECT_EQ(test.Judge({{1.0, 6}}), Verdict::kUndecided);
  EXPECT_EQ(test.Judge({{1.0, 7}}), Verdict::kStronger);
  EXPECT_EQ(test.Judge({{1.0, 500'000}}), Verdict::kStronger);
  EXPECT_EQ(test.Judge({{0.5, 1000}}), Verdict::kBelowMargin);
}

TEST(Elo, FollowsTheLogisticCurve) {
  EXPECT_EQ(EloOf(0.5), 0);
  EXPECT_NEAR(EloOf(10.0 / 11), 400, 1e-9);
  EXPECT_NEAR(EloOf(0.25), -190.85, 0.01);
  EXPECT_EQ(EloOf(1), HUGE_VAL);
}

TEST(MatchScore, ItsIntervalCoversTheTruthAbout95TimesIn100) {
  Rng rng(2);
  int covered = 0;
  for (int match = 0; match < 2000; ++match) {
    const Interval interval = MatchScore(Draw(50, {1, 0, 3, 2, 4}, rng), 50);
    covered += interval.low <= 0.7 && 0.7 <= interval.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 1910, 50);
}

TEST(MatchScore, ACleanSweepIsNotCertainty) {
  const Interval interval = MatchScore({{1.0, 10}}, 10);
  EXPECT_EQ(interval.estimate, 1);
  EXPECT_LT(interval.low, 0.8);
}

// Two players of equal strength, without luck: who wins a game is settled by its opening and seat.
TEST(MatchTally, EqualPlayersAreToldApartNoMoreOftenThanTheErrorRateHoweverFewTheOpenings) {
  constexpr int kMatches = 1000;
  const SequentialTest test;
  for (const uint64_t openings : {1, 7, 49, 343, 2401}) {
    int wrong_verdicts = 0;
    int wrong_intervals = 0;
    for (int match = 0; match < kMatches; ++match) {
      Rng rng(DeriveSeed(match, "openings"));
      MatchTally tally;
      bool called_stronger = false;
      for (int pair = 0; pair < 100; ++pair) {
        const uint64_t opening = rng.Below(openings);
        const auto game = [&](uint64_t seat) {
          const uint64_t fingerprint = DeriveSeed(match, "game", 2 * opening + seat);
          return MatchGame{.result = fingerprint % 2 == 0 ? 1.0 : -1.0, .fingerprint = fingerprint};
        };
        tally.Add(std::array{Rotation{game(0), game(1)}});
        called_stronger =
            called_stronger || test.Judge(tally.distinct_scores()) == Verdict::kStronger;
      }
      wrong_verdicts += called_stronger ? 1 : 0;
      wrong_intervals += tally.Score().low > 0.5 || tally.Score().high < 0.5 ? 1 : 0;
    }
    RecordProperty("wrong_verdicts_with_" + std::to_string(openings), wrong_verdicts);
    EXPECT_LE(wrong_verdicts, test.error_rate * kMatches) << openings << " openings";
    EXPECT_LE(wrong_intervals, 0.08 * kMatches) << openings << " openings";
  }
}

}  // namespace
}  // namespace agon
