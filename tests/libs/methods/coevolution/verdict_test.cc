#include "methods/coevolution/verdict.h"

#include "agon/rng.h"
#include "tests/support/matchers.h"

namespace agon::coevolution {
namespace {

// By arm and side, how much it truly gains.
using TrueGains = std::array<std::array<double, 2>, 5>;

// A campaign as it is measured. Each policy has its own skill and its own luck against each other
// one. A seed's arms share their first policies, and all seeds share their opponents.
std::vector<ArmGains> MeasuredCampaign(const TrueGains& truth, int seeds, Rng& rng) {
  constexpr double kSpread = 0.03;
  std::vector<ArmGains> arms = {{""},
                                {"frozen_prey", {false, true}},
                                {"frozen_predator", {true, false}},
                                {"no_inheritance"},
                                {"no_hall_of_fame"}};
  for (const Side side : kSides) {
    std::vector<double> toughness(seeds);
    for (double& own : toughness) own = kSpread * rng.Normal();
    for (int seed = 0; seed < seeds; ++seed) {
      const auto score = [&](double skill) {
        double sum = skill + kSpread * rng.Normal();
        for (int other = 0; other < seeds; ++other) {
          if (other != seed) sum += (kSpread * rng.Normal() - toughness[other]) / (seeds - 1);
        }
        return sum;
      };
      const double at_start = score(0);
      for (size_t arm = 0; arm < arms.size(); ++arm) {
        arms[arm].gains[side].push_back(arms[arm].evolves[side] ? score(truth[arm][side]) - at_start
                                                                : 0);
      }
    }
  }
  return arms;
}

constexpr TrueGains kArmsRace = {{{0.5, 0.5}, {0, 0.2}, {0.2, 0}, {0.1, 0.1}, {0.3, 0.3}}};

TEST(CampaignVerdict, GoIsRareUnlessEveryPartOfTheClaimIsTrue) {
  constexpr int kCampaigns = 2000;
  // No progress at all; and then a race in which only one thing is missing.
  std::vector<TrueGains> without_a_race(5, kArmsRace);
  without_a_race[0] = {};
  without_a_race[1] = {{{0.9, 0}, {0, -0.3}, {0.2, 0}, {0.1, 0.1}, {0.3, 0.3}}};
  without_a_race[2][1] = {0, 0.5};
  without_a_race[3][2] = {0.5, 0};
  without_a_race[4][4] = {0.5, 0.5};
  Rng rng(1);
  for (const int seeds : {4, 8}) {
    for (size_t kind = 0; kind < without_a_race.size(); ++kind) {
      int goes = 0;
      for (int i = 0; i < kCampaigns; ++i) {
        const std::vector<ArmGains> arms = MeasuredCampaign(without_a_race[kind], seeds, rng);
        goes += Judge(arms[0], arms).name == "GO" ? 1 : 0;
      }
      RecordProperty(absl::StrCat("goes_of_", seeds, "_seeds_", kind), goes);
      EXPECT_LE(goes, kind == 0 ? kCampaigns / 200 : kCampaigns / 25) << seeds << " " << kind;
    }
  }
}

TEST(CampaignVerdict, ARealRaceIsGoAndNoneOfItsControlsIs) {
  Rng rng(1);
  const std::vector<ArmGains> arms = MeasuredCampaign(kArmsRace, 8, rng);
  std::vector<std::string> names(arms.size());
  std::ranges::transform(arms, names.begin(),
                         [&](const ArmGains& arm) { return Judge(arm, arms).name; });
  EXPECT_THAT(names, ElementsAre("GO", "PIVOT", "PIVOT", "PIVOT", "PIVOT"));
  EXPECT_THAT(Judge(arms[4], arms).reason, HasSubstr("not by more than the main arm"));
  // A frozen side's difference is left out of the lead.
  EXPECT_NEAR(Lead(arms[0], arms[1]).estimate, 0.3, 0.05);
  EXPECT_NEAR(Lead(arms[0], arms[4]).estimate, 0.4, 0.07);
}

TEST(CampaignVerdict, NeedsFourSeedsAndControlsAndStopsWhereNobodyGains) {
  Rng rng(1);
  const std::vector<ArmGains> few = MeasuredCampaign(kArmsRace, 3, rng);
  EXPECT_EQ(Judge(few[0], few).name, "INCONCLUSIVE");
  const std::vector<ArmGains> arms = MeasuredCampaign(kArmsRace, 4, rng);
  EXPECT_EQ(Judge(arms[0], std::span(arms).first(1)).name, "INCONCLUSIVE");
  const std::vector<ArmGains> worse = MeasuredCampaign({{{-0.1, -0.1}}}, 4, rng);
  EXPECT_EQ(Judge(worse[0], worse).name, "STOP");
}

}  // namespace
}  // namespace agon::coevolution
