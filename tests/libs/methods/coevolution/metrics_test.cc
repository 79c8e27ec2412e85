#include <cmath>
#include <numbers>

#include "methods/coevolution/campaign.h"
#include "methods/coevolution/red_queen.h"
#include "methods/coevolution/statistics.h"
#include "tests/support/matchers.h"

namespace agon::coevolution {
namespace {

using Values = std::vector<double>;

Values Sampled(int count, const std::function<double(int)>& function) {
  Values values(count);
  for (int t = 0; t < count; ++t) values[t] = function(t);
  return values;
}

TEST(RedQueen, CyclingFindsAPeriodAroundATrendAndSeldomFiresOnNoise) {
  Rng rng(1);
  const Json wave = Cycling(Sampled(50,
                                    [&](int t) {
                                      return 0.3 * t + std::sin(2 * std::numbers::pi * t / 9) +
                                             0.1 * rng.Normal();
                                    }),
                            1);
  EXPECT_EQ(wave["value"], 9);
  EXPECT_EQ(wave["p"], 1.0 / 501);
  int fired = 0;
  for (int i = 0; i < 200; ++i) {
    fired += Cycling(Sampled(30, [&](int) { return rng.Normal(); }), i)["fires"] == true ? 1 : 0;
  }
  EXPECT_THAT(fired, AllOf(testing::Gt(0), testing::Lt(22)));
}

TEST(RedQueen, FallingFitnessIsNotEscalation) {
  // Only generations 5 to 30 count.
  const auto curve = [](double slope) {
    return Sampled(50, [=](int t) { return t < 5 || t > 30 ? -99 : slope * t + 0.01 * (t % 2); });
  };
  EXPECT_EQ(Escalation(curve(0.01))["fires"], true);
  EXPECT_EQ(Escalation(curve(-0.01))["fires"], false);
  EXPECT_LT(Escalation(curve(-0.01))["p"], 0.05);
  EXPECT_EQ(Escalation(Values(40, 0.1))["fires"], false);
  const Json three = Escalation(Values{9, 9, 9, 9, 9, 0, 2, 1});
  EXPECT_DOUBLE_EQ(three["value"], 0.5);
  EXPECT_DOUBLE_EQ(three["standard_error"], std::sqrt(0.75));
  // With one degree of freedom, t is Cauchy.
  EXPECT_NEAR(three["p"], 2.0 / 3, 1e-9);
}

TEST(RedQueen, EscalationFiresOnNoiseAtItsStatedRateInRunsOfAnyLength) {
  constexpr int kCurves = 4000;
  Rng rng(1);
  for (const int generations : {8, 10, 31}) {
    int fired = 0;
    for (int i = 0; i < kCurves; ++i) {
      const Json metric = Escalation(Sampled(generations, [&](int) { return rng.Normal(); }));
      fired += metric["fires"] == true ? 1 : 0;
    }
    EXPECT_NEAR(static_cast<double>(fired) / kCurves, 0.025, 0.008) << generations;
  }
}

TEST(RedQueen, LagIsPositiveWhenTheSecondTrailsAndRatesCorrelateChanges) {
  Rng rng(1);
  const Values all = Sampled(60, [&](int) { return rng.Normal(); });
  const Curve leader = Curve(all).subspan(4);
  EXPECT_EQ(FitnessLag(leader, all)["value"], 4);
  EXPECT_EQ(FitnessLag(all, leader)["value"], -4);
  EXPECT_NEAR(CoupledRate(all, Sampled(60, [&](int t) { return t - 2 * all[t]; }))["value"], -1,
              1e-9);
}

TEST(RedQueen, GeneralityIsTheMeanSlopeOverTheSteepest) {
  EXPECT_DOUBLE_EQ(Generality(std::vector<Values>{{0, 1, 5}, {2, 0, 5}})["value"], 1.0 / 6);
  EXPECT_EQ(Generality(std::vector<Values>{{0.1, 1}, {0.1, 1}, {0.1, 1}})["value"], 0);
}

TEST(RedQueen, WhatIsUndefinedIsNullWithAReason) {
  const Values line = Sampled(20, [](int t) { return 0.1 * t; });
  const Values flat(20, 0.1);
  for (const Json& metric :
       {Cycling(Curve(line).first(15), 1), Cycling(line, 1), Cycling(flat, 1),
        Escalation(Curve(line).first(7)), FitnessLag(line, flat), FitnessLag(line, {}),
        CoupledRate(line, line), Generality(std::vector<Values>{{1}})}) {
    EXPECT_TRUE(metric["value"].is_null() && metric["reason"].is_string()) << metric;
  }
}

TEST(RedQueen, ReadsEveryGenerationOfAHistoryAndNotOnlyItsChampions) {
  v1::CoevolutionHistory history;
  v1::Champion& champion = *history.add_champions();
  for (int t = 0; t < 10; ++t) champion.add_mean_fitness(t);
  const Json metrics = RedQueenMetrics(history, 1);
  EXPECT_EQ(metrics["prey"]["escalation"]["value"], 1);
  EXPECT_TRUE(metrics["predator"]["escalation"]["value"].is_null());
}

TEST(Campaign, IntervalsAreStudents) {
  EXPECT_EQ(DescribeInterval(MeanInterval(Values{1, 2, 3, 4})), "2.500 (0.446 to 4.554)");
  EXPECT_EQ(DescribeInterval(MeanInterval(Values{1})), "1.000");
  // A standard error of 1, with 10 degrees of freedom.
  EXPECT_NEAR(MeanInterval(Sampled(11, [](int t) { return t - 5; })).high, 2.228, 1e-3);
}

TEST(Campaign, ProgressCountsOnlyOpponentsThatCameBeforeTheLaterChampion) {
  const Matrix wins = {{{0, 0}, {0.2, 0.2}}, {{1, 0}, {0.3, 0.3}}};
  EXPECT_DOUBLE_EQ(Progress(kPrey, wins).estimate, 0.5);
  EXPECT_DOUBLE_EQ(Progress(kPredator, wins).estimate, 0.3);
  EXPECT_LT(Progress(kPrey, wins).low, 0);
  EXPECT_DOUBLE_EQ(CrossPlayDelta(wins).estimate, (0 + 0.3) / 2 - (0.2 + 0.5) / 2);
}

}  // namespace
}  // namespace agon::coevolution
