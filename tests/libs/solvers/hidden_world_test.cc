// Best responses in worlds whose agents do not see the whole state.

#include "games/worlds/temporal_game.h"
#include "solvers/worlds/world_table.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

struct Tiger {
  uint8_t door = 0;
  uint8_t heard = 2;  // A door, or 2 for nothing yet.
};

// A tiger is behind one of two doors. Listening costs 1, and is right with probability 0.85. The
// other door pays 10, and the tiger's costs 100 (Kaelbling, Littman and Cassandra, 1998). If the
// tiger prowls, it sometimes changes doors, so that no two histories give the same belief.
class TigerWorld final : public WorldOf<Tiger> {
 public:
  explicit TigerWorld(bool prowls)
      : WorldOf({.family = "tiger",
                 .rules_version = 1,
                 .actions = {{"left", "right", "listen"}},
                 .observation_size = 3,
                 .enumerable = true}),
        prowls_(prowls) {}

  std::pair<double, double> ReturnRange(int horizon) const override { return {-100 - horizon, 10}; }

 private:
  Tiger Start(Chance& chance) const override {
    return {.door = static_cast<uint8_t>(chance.Pick(2))};
  }

  Effects Advance(Tiger& tiger, std::span<const int> actions, Chance& chance) const override {
    Effects effects;
    effects.ends = actions[0] < 2;
    effects.rewards[0] = std::cmp_equal(actions[0], tiger.door) ? -100 : 10;
    if (effects.ends) return effects;
    effects.rewards[0] = -1;
    if (prowls_ && chance.Happens(0.05)) tiger.door ^= 1;
    tiger.heard = tiger.door ^ (chance.Happens(0.85) ? 0 : 1);
    return effects;
  }

  void Encode(const Tiger& tiger, int /*agent*/, Features& features) const override {
    features.push_back({tiger.heard});
  }

  bool prowls_;
};

ExactValues TigerValues(bool prowls, int horizon) {
  const TemporalGame game(std::make_shared<TigerWorld>(prowls), horizon,
                          {ParseObjective("true", {}).value()});
  const auto table = WorldTable::Of(game, Payment::kShaped, 100).value();
  return table->Evaluate(UniformTable(*table), {}).value();
}

// Over every history. `left` is the probability that the tiger is behind the left door.
double BestByBayes(double left, double stays, int steps) {
  if (steps == 0) return 0;
  const double moved = left * stays + (1 - left) * (1 - stays);
  const double hears_left = 0.85 * moved + 0.15 * (1 - moved);
  const double listening =
      -1 + hears_left * BestByBayes(0.85 * moved / hears_left, stays, steps - 1) +
      (1 - hears_left) * BestByBayes(0.15 * moved / (1 - hears_left), stays, steps - 1);
  return std::max({listening, 10 - 110 * left, 10 - 110 * (1 - left)});
}

TEST(HiddenWorlds, ABestResponseRemembersWhatItHeardAndKnowsNoMore) {
  for (const bool prowls : {false, true}) {
    for (const int horizon : {1, 2, 3, 5, 12}) {
      const ExactValues exact = TigerValues(prowls, horizon);
      EXPECT_FALSE(exact.upper_bound);
      EXPECT_NEAR(exact.best_response_values[0], BestByBayes(0.5, prowls ? 0.95 : 1, horizon),
                  1e-10);
    }
  }
}

TEST(HiddenWorlds, HistoriesWithTheSameBeliefAreMerged) {
  const ExactValues exact = TigerValues(/*prowls=*/false, 60);
  EXPECT_FALSE(exact.upper_bound);
  EXPECT_NEAR(exact.best_response_values[0], BestByBayes(0.5, 1, 20), 0.01);
}

TEST(HiddenWorlds, WithTooManyBeliefsTheValueIsMarkedAsAnUpperBound) {
  const ExactValues exact = TigerValues(/*prowls=*/true, 60);
  EXPECT_TRUE(exact.upper_bound);
  EXPECT_EQ(exact.best_response_values[0], 10);
}

}  // namespace
}  // namespace agon
