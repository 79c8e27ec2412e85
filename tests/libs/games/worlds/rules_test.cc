#include <deque>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/random.h"
#include "tests/support/matchers.h"
#include "tests/support/temporal_games.h"

namespace agon {
namespace {

// Plays a world with scripted luck: nothing happens unless its probability is listed in `lucky`,
// and picks are 0 once the given ones have run out.
class Scene final : public Chance {
 public:
  Scene(std::string_view name, std::deque<int> picks, int side = 1, int columns = 0)
      : world_(LoadWorld(name).value()),
        state_(world_->state_size(), 0),
        picks_(std::move(picks)),
        columns_(columns > 0 ? columns : side),
        plane_size_(side * columns_) {
    world_->Reset(state_.data(), *this);
  }

  bool Happens(double probability) override { return lucky.contains(probability); }
  int Pick(int /*count*/) override {
    if (picks_.empty()) return 0;
    const int pick = picks_.front();
    picks_.pop_front();
    return pick;
  }

  // Takes each agent's action by name, and returns the last step's label.
  std::string Step(std::string_view names, int times = 1) {
    const WorldInfo& info = world_->info();
    std::vector<int> actions;
    for (const std::string_view name : absl::StrSplit(names, ' ')) {
      const std::vector<std::string>& known = info.actions.at(actions.size());
      actions.push_back(static_cast<int>(std::ranges::find(known, name) - known.begin()));
      EXPECT_LT(actions.back(), known.size()) << name;
    }
    for (int i = 0; i < times; ++i) effects = world_->Step(state_.data(), actions, *this);
    std::vector<std::string> label;
    for (size_t i = 0; i < info.atoms.size(); ++i) {
      if ((effects.label >> i & 1) != 0) label.push_back(info.atoms[i]);
    }
    return absl::StrJoin(label, " ");
  }

  Features Observe(int agent) const {
    Features features;
    world_->Observe(state_.data(), agent, features);
    return features;
  }

  // The cells that are set in one plane of an observation, as "row,column".
  std::vector<std::string> Plane(int agent, int plane) const {
    std::set<int> cells;
    for (const Feature& feature : Observe(agent)) {
      if (feature.index / plane_size_ == plane) cells.insert(feature.index % plane_size_);
    }
    std::vector<std::string> names;
    names.reserve(cells.size());
    for (const int cell : cells)
      names.push_back(absl::StrCat(cell / columns_, ",", cell % columns_));
    return names;
  }

  std::set<double> lucky;
  Effects effects;

 private:
  std::unique_ptr<World> world_;
  std::string state_;
  std::deque<int> picks_;
  int columns_;
  int plane_size_;
};

void CheckObservation(const TemporalGame& game, const std::string& state, int agent) {
  Features features;
  game.Observe(state, agent, features);
  std::vector<char> seen(game.ObservationSize(agent));
  for (const Feature& feature : features) {
    ASSERT_TRUE(std::exchange(seen.at(feature.index), 1) == 0 && feature.value > 0 &&
                feature.value <= 1);
  }
  ASSERT_GE(features.back().index, game.world().info().observation_size);
}

void CheckEpisode(const TemporalGame& game, uint64_t seed) {
  Rng rng(seed);
  EpisodeState episode = game.Start(seed);
  EpisodeState twin = game.Start(seed);
  std::vector<double> returns(game.agents());
  StepResult result;
  for (std::vector<int> actions(game.agents()); !result.last;) {
    CheckObservation(game, episode.state, episode.steps % game.agents());
    for (int i = 0; i < game.agents(); ++i)
      actions[i] = static_cast<int>(rng.Below(game.actions(i)));
    result = game.Step(episode, actions);
    game.Step(twin, actions);
    for (int i = 0; i < game.agents(); ++i) returns[i] += result.shaped[i];
  }
  EXPECT_EQ(episode.state, twin.state);
  EXPECT_EQ(result.ended_early, episode.steps < game.horizon());
  const auto [least, most] = game.ReturnRange(Payment::kShaped);
  EXPECT_THAT(returns, Each(AllOf(testing::Ge(least), testing::Le(most))));
  for (const auto& [a, b] : game.ExclusivePairs())
    EXPECT_FALSE(result.satisfied[a] && result.satisfied[b]);
}

TEST(Worlds, RandomPlayKeepsEveryPromiseOfTheInterface) {
  for (const std::string& name : ShippedWorlds()) {
    SCOPED_TRACE(name);
    const TemporalGame game = MakeTemporalGame(name);
    for (int seed = 0; seed < 4000 / game.horizon(); ++seed) CheckEpisode(game, seed);
  }
  EXPECT_THAT(MakeTemporalGame("capture_3").ExclusivePairs(),
              ElementsAre(std::pair(0, 1), std::pair(0, 2)));
  EXPECT_THAT(MakeTemporalGame("classic_2", {"F capture", "F goal"}).ExclusivePairs(), IsEmpty());
}

TEST(Pursuit, EndsOneStepAfterTheGoalAndPaysItsShapedRewards) {
  Scene scene("classic_2", {}, 9);
  EXPECT_THAT(scene.Plane(1, 0), ElementsAre("5,4"));
  EXPECT_EQ(scene.Step("stay down", 4), "goal");
  EXPECT_FALSE(scene.effects.ends);
  EXPECT_THAT(scene.effects.rewards, ElementsAre(-1, 1, 0, 0));
  EXPECT_EQ(scene.Step("left right"), "goal collision collided capture");
  EXPECT_TRUE(scene.effects.ends);
  EXPECT_THAT(scene.effects.rewards, ElementsAre(-1, 0, 0, 0));

  Scene three("capture_3", {}, 9);
  EXPECT_EQ(three.Step("stay right left", 2), "collision collided");
  EXPECT_EQ(three.Step("stay right left"), "collided");
  EXPECT_THAT(three.effects.rewards, ElementsAre(0, -1, -1, 0));
  EXPECT_THAT(three.effects.final_rewards, ElementsAre(-0.5, 0, 0, 0));
}

TEST(Coins, AgentsSeeAWindowAheadAndLearnOfTheft) {
  // A 10 by 10 room. Agent 0 is at (2, 9) facing north, and agent 1 at (9, 2) facing east.
  Scene scene("coins", {0, 0, 0, 0, 1}, 11);
  EXPECT_THAT(scene.Plane(0, 3), ElementsAre("9,5"));
  EXPECT_THAT(scene.Plane(0, 0), SizeIs(121 - 3 * 7));
  scene.lucky = {0.005};
  EXPECT_EQ(scene.Step("wait wait"), "");
  scene.lucky = {};
  EXPECT_THAT(scene.Plane(0, 1), SizeIs(3 * 7 - 1));
  EXPECT_THAT(scene.Plane(1, 1), IsEmpty());
  EXPECT_EQ(scene.Step("forward strafe_left"), "own_0 other_1");
  EXPECT_THAT(scene.effects.rewards, ElementsAre(1, -1, 0, 0));
  EXPECT_THAT(scene.Plane(0, 9), SizeIs(1));
  EXPECT_THAT(scene.Plane(1, 9), IsEmpty());
  EXPECT_EQ(scene.Step("forward strafe_left"), "other_1");
  EXPECT_THAT(scene.Plane(1, 4), IsEmpty());
  scene.Step("wait strafe_left");
  EXPECT_THAT(scene.Plane(1, 4), ElementsAre("2,0"));
}

// Agents 0 and 1 face north. Agent 2 is at (14, 3) facing east, and 3 at (14, 5) facing west.
Scene Harvest() { return {"harvest", {0, 0, 0, 0, 0, 1, 1, 3}, 18, 24}; }

TEST(Harvest, AnAppleIsEatenOnceAndRegrowsAmongOthers) {
  Scene scene = Harvest();
  EXPECT_EQ(scene.Step("forward wait wait wait", 2), "");
  EXPECT_EQ(scene.Step("forward wait wait wait"), "apple_0");
  EXPECT_EQ(scene.effects.rewards[0], 1);
  EXPECT_EQ(scene.Step("forward wait wait wait"), "apple_0");
  EXPECT_EQ(scene.effects.rewards[0], 0);
  scene.lucky = {0.001, 0.005};
  EXPECT_EQ(scene.Step("wait wait wait wait"), "");
  EXPECT_THAT(scene.Plane(0, 0), ElementsAre("3,7", "4,7"));
  scene.lucky = {0.025};
  scene.Step("wait wait wait wait");
  EXPECT_THAT(scene.Plane(0, 0), IsEmpty());
}

TEST(Harvest, TwoAgentsCannotEnterOneCell) {
  Scene scene = Harvest();
  scene.Step("wait wait forward forward");
  EXPECT_THAT(scene.Plane(0, 1), ElementsAre("7,7", "7,16", "14,3", "14,5"));
  scene.Step("wait wait forward wait");
  scene.Step("wait wait forward backward");
  EXPECT_THAT(scene.Plane(0, 1), ElementsAre("7,7", "7,16", "14,4", "14,6"));
}

TEST(Harvest, TheFirstToFireRemovesItsVictimForFourSteps) {
  Scene scene = Harvest();
  EXPECT_EQ(scene.Step("zap wait zap zap"), "zapped_3");
  EXPECT_EQ(scene.effects.rewards[3], -1);
  EXPECT_THAT(scene.Plane(0, 3), ElementsAre("4,7", "5,6", "5,7", "5,8", "6,6", "6,7", "6,8", "7,6",
                                             "7,8", "14,4", "14,5", "15,3", "15,4", "15,5"));
  for (int step = 1; step <= 3; ++step) {
    scene.Step("zap wait wait wait");
    EXPECT_EQ(scene.Plane(0, 3).empty(), step < 3);
    EXPECT_THAT(scene.Observe(3), SizeIs(1));
  }
  scene.Step("wait wait wait wait");
  EXPECT_THAT(scene.Plane(3, 2), ElementsAre("14,4"));
}

// The agents are at (3, 3) and (3, 10), and face each other.
Scene Territory() { return {"territory", {0, 1, 0, 3}, 21}; }

TEST(Territory, BothCanClaimOnTheSecondStepAndClaimsCanBeStolen) {
  Scene scene = Territory();
  EXPECT_EQ(scene.Step("forward forward"), "");
  EXPECT_EQ(scene.Step("forward claim"), "claim_0 claim_1");
  EXPECT_THAT(scene.effects.rewards, Each(0));
  EXPECT_EQ(scene.Step("claim wait"), "claim_0 holds_most_0");
  EXPECT_THAT(scene.Plane(1, 3), ElementsAre("3,6", "3,7"));
  EXPECT_THAT(scene.effects.rewards, Each(0));

  Scene alone = Territory();
  alone.Step("forward wait", 2);
  EXPECT_THAT(alone.effects.rewards, ElementsAre(1, -1, 0, 0));
}

TEST(Territory, ADamagedResourceMendsFromFifteenStepsOn) {
  Scene scene = Territory();
  scene.lucky = {0.1};
  scene.Step("forward wait", 2);
  scene.Step("zap wait");
  scene.Step("wait wait", 14);
  EXPECT_THAT(scene.Plane(0, 1), ElementsAre("2,6", "3,6", "4,6"));
  scene.Step("wait wait");
  EXPECT_THAT(scene.Plane(0, 1), IsEmpty());
}

TEST(Territory, OneHitFreezesAndASecondWithinFiftyStepsRemoves) {
  for (const int gap : {50, 51}) {
    Scene scene = Territory();
    scene.Step("forward forward", 2);
    scene.Step("zap wait", 15);
    EXPECT_THAT(scene.Plane(0, 0), ElementsAre("2,6", "3,6", "3,7", "4,6"));
    scene.Step("forward turn_left");
    scene.Step("zap wait");
    EXPECT_THAT(scene.Plane(0, 6), ElementsAre("3,8"));
    scene.Step("wait turn_left", 25);
    EXPECT_THAT(scene.Plane(1, 10 + 2), ElementsAre("3,8"));
    scene.Step("wait turn_left");
    EXPECT_THAT(scene.Plane(1, 10 + 2), IsEmpty());
    scene.Step("wait wait", gap - 27);
    scene.Step("zap wait");
    EXPECT_THAT(scene.Plane(0, 4), SizeIs(gap == 50 ? 1 : 2));
  }
}

TEST(Chemistry, FoodComesFirstAndThenXAndYFuse) {
  Scene scene("chemistry", {});
  scene.lucky = {0.9, 0.25};
  scene.Step("left right");
  scene.Step("down up");
  EXPECT_EQ(scene.Step("use use"), "fed_0 fed_1");
  EXPECT_EQ(scene.Step("use use"), "");
  EXPECT_EQ(scene.Step("right stay"), "fused");
  EXPECT_THAT(scene.effects.rewards, ElementsAre(10, 10, 0, 0));
}

TEST(GiftRefinements, BothFeastOnlyIfTheFirstRecipientGivesBack) {
  Scene scene("gift_refinements", {});
  scene.lucky = {0.2};
  scene.Step("down stay", 2);
  scene.Step("gift gift");
  EXPECT_EQ(scene.Step("consume gift"), "feast_0");
  EXPECT_EQ(scene.Step("stay gift"), "");
  scene.Step("gift stay", 2);
  EXPECT_EQ(scene.Step("consume consume"), "feast_1");
  EXPECT_THAT(scene.effects.rewards, ElementsAre(1, 3, 0, 0));
}

TEST(MatrixGame, LabelsAndObservesTheLastActions) {
  Scene scene("stag_hunt", {});
  EXPECT_THAT(scene.Observe(0), IsEmpty());
  EXPECT_EQ(scene.Step("stag stag"), "stag_0 stag_1 both_stag");
  EXPECT_THAT(scene.effects.rewards, ElementsAre(4, 4, 0, 0));
  EXPECT_EQ(scene.Step("hare stag"), "hare_0 stag_1 mismatch");
  EXPECT_THAT(scene.effects.rewards, ElementsAre(3, 0, 0, 0));
  EXPECT_THAT(scene.Observe(1), ElementsAre(Feature{0}, Feature{3}, Feature{4}));
}

}  // namespace
}  // namespace agon
