#include <cmath>
#include <set>

#include "games/predator_prey/senses.h"
#include "methods/coevolution/settings.h"
#include "tests/support/matchers.h"

namespace agon::predator_prey {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

constexpr Cell kFar = {19, 19};

Rules DefaultRules() { return coevolution::RulesOf(coevolution::DefaultWorld()); }

Rewards DefaultRewards() {
  v1::RewardsConfig rewards;
  SetDefaults(rewards);
  return coevolution::RewardsOf(rewards);
}

Arena Scene(const Layout& layout, const Rules& rules = DefaultRules()) {
  return {rules, DefaultRewards(), layout, 1};
}

// A whole step. Each side's chooser is given an index into that side.
void StepWith(Arena& arena, const std::function<int(int)>& prey,
              const std::function<int(int)>& predator) {
  const auto first_predator = static_cast<int>(arena.prey().size());
  for (bool ended = false; !ended;) {
    const int mover = arena.mover();
    ended = arena.Act(mover < first_predator ? prey(mover) : predator(mover - first_predator));
  }
}

// Gives the first prey's reward.
double Step(Arena& arena, int prey_action, int predator_action = kStay) {
  StepWith(arena, [&](int) { return prey_action; }, [&](int) { return predator_action; });
  return arena.prey()[0].reward;
}

double Euclidean(Cell a, Cell b) { return std::hypot(a.x - b.x, a.y - b.y); }

TEST(PredatorPrey, PreyTurnAndAdvanceAndAWallChangesNeitherCellNorHeading) {
  Arena arena = Scene({{{1, 1}}, {{1, 19}}, {kFar}});
  EXPECT_NEAR(Step(arena, kTurnLeft), -0.005 - 0.5 + 0.05, 1e-12);
  EXPECT_EQ(arena.prey()[0].cell, (Cell{0, 1}));
  Step(arena, kTurnLeft);
  EXPECT_NEAR(Step(arena, kTurnRight), -0.005 - 0.02, 1e-12);
  EXPECT_EQ(arena.prey()[0].cell, (Cell{0, 0}));
  EXPECT_EQ(arena.prey()[0].heading, (Cell{0, -1}));
  // It is now where it was two steps ago.
  EXPECT_NEAR(Step(arena, kRest), -0.005 - 0.02, 1e-12);
}

TEST(PredatorPrey, FoodAndApproachPayTheActionThatCausedThem) {
  Arena arena = Scene({{{5, 5}}, {{5, 7}}, {kFar}});
  EXPECT_NEAR(Step(arena, kForward), -0.005 + 0.5 + 0.05, 1e-12);
  EXPECT_NEAR(Step(arena, kForward), -0.005 + 0.5 + 0.05 + 2 * 0.999, 1e-12);
  EXPECT_EQ(arena.prey()[0].foods, 1);
  EXPECT_NEAR(arena.prey()[0].satiety, 300 - 0.8, 1e-9);
  EXPECT_GE(Euclidean(arena.foods()[0], {5, 7}), 5);
  EXPECT_NEAR(Step(arena, kRest), -0.005, 1e-12);
}

TEST(PredatorPrey, ContestedFoodGoesToTheLowerIndexAndSuccessComesBeforeDamage) {
  Rules rules = DefaultRules();
  rules.foods_to_win = 1;
  Arena arena = Scene({{{5, 5}, {5, 5}}, {{5, 6}}, {{5, 6}}}, rules);
  Step(arena, kForward);
  EXPECT_EQ(arena.prey()[0].fate, Fate::kSuccess);
  EXPECT_EQ(arena.prey()[0].health, 100);
  EXPECT_EQ(arena.prey()[1].foods, 0);
  EXPECT_EQ(arena.prey()[1].health, 60);
  EXPECT_THAT(arena.living(), SizeIs(1));
}

TEST(PredatorPrey, AnUnfedPreyStarvesAtStep375AndAFedOneTimesOut) {
  Rules rules = DefaultRules();
  for (const Fate fate : {Fate::kStarved, Fate::kTimeout}) {
    Arena arena = Scene({{{0, 0}}, {{9, 9}}, {kFar}}, rules);
    while (!arena.over()) Step(arena, kRest);
    EXPECT_EQ(arena.prey()[0].fate, fate);
    EXPECT_EQ(arena.step(), fate == Fate::kStarved ? 375 : 1000);
    EXPECT_NEAR(arena.prey()[0].reward, fate == Fate::kStarved ? -10.025 : -0.025, 1e-12);
    rules.satiety_per_step = 0;
  }
}

TEST(PredatorPrey, DamageIsTheSameAloneAndInAGroupAndTheNearestPredatorGetsTheKill) {
  Rules rules = DefaultRules();
  rules.damage_radius = 1;
  for (const std::vector<Cell>& prey : {std::vector<Cell>{{5, 5}}, {{5, 5}, {0, 19}, {19, 0}}}) {
    Arena arena = Scene({prey, {kFar}, {{5, 6}, {5, 5}, {5, 5}}}, rules);
    EXPECT_NEAR(Step(arena, kRest), -0.005 - 0.15 - 0.5, 1e-12);
    EXPECT_EQ(arena.prey()[0].health, 60);
    Step(arena, kRest);
    EXPECT_LT(Step(arena, kRest), -10);
    EXPECT_EQ(arena.prey()[0].fate, Fate::kKilled);
    EXPECT_EQ(arena.predators()[0].kills + arena.predators()[2].kills, 0);
    EXPECT_NEAR(arena.predators()[1].reward, 1 - 0.001, 1e-12);
  }
}

TEST(PredatorPrey, FleeingPaysAndPredatorsArePaidForStayingClose) {
  Arena arena = Scene({{{5, 5}}, {{5, 19}}, {{5, 3}, kFar}});
  EXPECT_NEAR(Step(arena, kForward), -0.005 + 0.5 + 0.05 + 0.15, 1e-12);
  EXPECT_NEAR(arena.predators()[0].reward, 0.01 - 0.001, 1e-12);
  EXPECT_NEAR(arena.predators()[1].reward, -0.001, 1e-12);
}

TEST(PredatorPrey, SpeedAccruesIntoWholeMoves) {
  for (const auto& [speed, moves] : {std::pair(0.5, 5), std::pair(0.1, 1), std::pair(1.5, 15)}) {
    Rules rules = DefaultRules();
    rules.predator_speed = speed;
    Arena arena = Scene({{{0, 0}}, {{9, 9}}, {{19, 0}}}, rules);
    for (int step = 0; step < 10; ++step) Step(arena, kRest, kUp);
    EXPECT_EQ(arena.predators()[0].cell, (Cell{19, moves}));
  }
}

TEST(PredatorPrey, TheHeuristicClosesTheLargerGapAndOtherwiseWanders) {
  const auto pursue = [](std::vector<Cell> prey) { return Pursue({5, 5}, prey, 6).value_or(-1); };
  EXPECT_EQ(pursue({{7, 7}}), kRight);
  EXPECT_EQ(pursue({{4, 2}}), kDown);
  EXPECT_EQ(pursue({{5, 11}, {3, 5}}), kLeft);
  EXPECT_EQ(pursue({{5, 11}}), kUp);
  EXPECT_EQ(pursue({{5, 5}}), kStay);
  EXPECT_EQ(pursue({{5, 12}}), -1);
  const Arena arena = Scene({{{0, 0}}, {{9, 9}}, {kFar}});
  Rng rng(1);
  std::set<int> seen;
  for (int i = 0; i < 100; ++i) seen.insert(HeuristicAction(arena, 0, rng));
  EXPECT_THAT(seen, ElementsAre(kUp, kDown, kLeft, kRight));
}

TEST(PredatorPrey, ThingsStartApartOrElseAsFarAsTheyCan) {
  for (int seed = 0; seed < 100; ++seed) {
    const Arena arena(DefaultRules(), {}, 1, seed);
    ASSERT_THAT(arena.living(), ElementsAre(Cell{10, 10}));
    ASSERT_THAT(arena.foods(), SizeIs(6));
    for (const Predator& predator : arena.predators()) {
      EXPECT_GT(Euclidean(predator.cell, {10, 10}), 6);
    }
    for (const Cell food : arena.foods()) {
      EXPECT_GE(Euclidean(food, {10, 10}), 5);
      const auto near = [&](Cell other) { return Euclidean(food, other) < 3; };
      EXPECT_EQ(std::ranges::count_if(arena.foods(), near), 1);
    }
  }
  Rules rules = DefaultRules();
  rules.food_distance = 100;
  rules.foods = 3;
  EXPECT_THAT(Arena(rules, {}, 1, 0).foods(), ElementsAre(Cell{0, 0}, Cell{1, 0}, Cell{19, 0}));
}

TEST(PredatorPrey, AGroupsStartThatBreaksADistanceIsDrawnAgain) {
  Rules rules = DefaultRules();
  rules.foods = 8;
  int redrawn = 0;
  for (uint64_t first = 0; first < 300; ++first) {
    const Arena arena = ValidStart(rules, {}, 10, first);
    redrawn += arena.seed() == first ? 0 : 1;
    for (const Cell food : arena.foods()) {
      const auto within = [&](double distance) {
        return [&food, distance](Cell other) { return Euclidean(food, other) < distance; };
      };
      EXPECT_EQ(std::ranges::count_if(arena.foods(), within(3)), 1);
      EXPECT_EQ(std::ranges::count_if(arena.living(), within(5)), 0);
    }
  }
  EXPECT_GT(redrawn, 0);
  rules.food_distance = 100;
  EXPECT_EQ(ValidStart(rules, {}, 10, 5).seed(), 5);
}

TEST(PredatorPrey, PredatorsSeeOnlyLivingPreyAndTheNearestFirst) {
  Arena arena = Scene({{{10, 10}, {0, 0}, {10, 16}, {12, 10}}, {kFar}, {{10, 10}}});
  while (arena.prey()[0].playing()) Step(arena, kRest);
  EXPECT_THAT(ObserveAsPredator(arena.rules(), {10, 10}, arena.living(), 500),
              ElementsAre(0.5, 0.5, 0.6F, 0.5, 1, 0.5, 0.8F, 1, 0.3F, 0, 0.5));
  EXPECT_THAT(ObserveAsPredator(arena.rules(), {0, 10}, arena.living().last(1), 0),
              ElementsAre(0, 0.5, 0.6F, 0.5, 1, 0, 0, 0, 0.3F, 0, 0));
}

// The prey's observation, straight from its definition.
class SlowSenses {
 public:
  std::vector<float> Observe(const Arena& arena) {
    const Prey& prey = arena.prey()[0];
    std::vector<Cell> predators;
    for (const Predator& predator : arena.predators()) predators.push_back(predator.cell);
    const auto smell = [&](int kind, Cell offset) {
      double sum = 0;
      for (const Cell source : kind == 0 ? arena.foods() : std::span<const Cell>(predators)) {
        sum +=
            std::exp(-Euclidean(arena.rules().Clamp(prey.cell + offset), source) / (8 + 2 * kind));
      }
      return std::tanh(sum);
    };
    const auto side = [&](int kind) {
      return std::tanh(50 *
                       (smell(kind, RightOf(prey.heading)) - smell(kind, LeftOf(prey.heading))));
    };
    past_.insert(past_.begin(),
                 {smell(0, {}), smell(1, {}), 1.0 * prey.cell.x - prey.previous_cell.x,
                  1.0 * prey.cell.y - prey.previous_cell.y});
    past_.resize(std::min<size_t>(past_.size(), 30));
    if (arena.step() > 0) actions_.insert(actions_.begin(), prey.action);
    actions_.resize(std::min<size_t>(actions_.size(), 30));
    const std::vector<double> values = {
        past_[0][0],
        side(0),
        std::tanh(50 * Mean(0, 1)),
        prey.cell.x % 19 == 0 || prey.cell.y % 19 == 0 ? 1.0 : 0,
        static_cast<double>(std::ranges::count(predators, prey.cell) > 0),
        past_[0][1],
        side(1),
        std::tanh(50 * Mean(1, 1)),
        arena.step() > 0 && prey.action != kRest ? 1.0 : 0,
        std::atan2(prey.heading.y, prey.heading.x) / std::acos(-1),
        Mean(0, 0),
        Mean(1, 0),
        Mean(0, 1),
        Mean(1, 1),
        past_[0][2] - Mean(2, 0),
        past_[0][3] - Mean(3, 0),
        Entropy() / 2};
    return {values.begin(), values.end()};
  }

 private:
  // Of the values, or with a lag of 1 of their differences.
  double Mean(int channel, int lag) const {
    double sum = 0;
    double weights = 0;
    for (int age = 0; age + lag < std::ssize(past_); ++age) {
      weights += std::exp(-0.1 * age);
      sum += std::exp(-0.1 * age) * (past_[age][channel] - lag * past_[age + lag][channel]);
    }
    return weights > 0 ? sum / weights : 0;
  }

  double Entropy() const {
    double entropy = 0;
    for (const int action : std::set(actions_.begin(), actions_.end())) {
      const double share = static_cast<double>(std::ranges::count(actions_, action)) /
                           static_cast<double>(actions_.size());
      entropy -= share * std::log2(share);
    }
    return entropy;
  }

  // The newest first.
  std::vector<std::array<double, 4>> past_;
  std::vector<int> actions_;
};

TEST(PredatorPrey, PreySensesMatchTheirDefinitionInRandomEpisodes) {
  int steps = 0;
  for (int seed = 0; seed < 10; ++seed) {
    Arena arena(DefaultRules(), {}, 1, seed);
    Rng rng(seed);
    PreySenses senses;
    SlowSenses slow;
    for (; !arena.over(); ++steps) {
      ASSERT_THAT(senses.Observe(arena, 0), Pointwise(FloatNear(5e-5), slow.Observe(arena)));
      StepWith(
          arena, [&](int) { return static_cast<int>(rng.Below(kPreyActions)); },
          [&](int i) { return HeuristicAction(arena, i, rng); });
    }
  }
  EXPECT_GT(steps, 400);
}

TEST(PredatorPrey, RandomWorldsKeepTheirInvariants) {
  Rng rng(1);
  const auto between = [&](int a, int b) { return a + static_cast<int>(rng.Below(b - a + 1)); };
  for (int round = 0; round < 200; ++round) {
    Rules rules = DefaultRules();
    rules.size = between(4, 9);
    rules.max_steps = between(1, 60);
    rules.foods = between(1, 6);
    rules.foods_to_win = between(1, 4);
    rules.predators = between(1, 3);
    rules.predator_speed = 4 * rng.Uniform();
    rules.damage_radius = between(0, 1);
    Arena arena(rules, DefaultRewards(), between(1, 6), round);
    while (!arena.over()) {
      StepWith(arena, [&](int) { return between(0, 3); }, [&](int) { return between(0, 4); });
      ASSERT_THAT(arena.foods(), SizeIs(rules.foods));
      for (const Cell food : arena.foods()) ASSERT_EQ(std::ranges::count(arena.foods(), food), 1);
      for (const Cell cell : arena.living()) ASSERT_EQ(rules.Clamp(cell), cell);
    }
    int kills = 0;
    for (const Predator& predator : arena.predators()) kills += predator.kills;
    EXPECT_EQ(kills, std::ranges::count(arena.prey(), Fate::kKilled, &Prey::fate));
    EXPECT_LE(arena.step(), rules.max_steps);
  }
}

}  // namespace
}  // namespace agon::predator_prey
