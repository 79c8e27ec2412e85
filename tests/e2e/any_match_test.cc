// `agon match` in games that have no board.

#include "tests/e2e/cli_fixture.h"

namespace agon {
namespace {

using AnyMatchTest = CliTest;

TEST_F(AnyMatchTest, ATrainedProfileBeatsRandomPlayInItsWorld) {
  Output(Train("cooperative", {"temporal.total_timesteps=3e4", "temporal.reward=payoff"},
               "prisoners_dilemma"));
  const Words match = {"match", "cooperative", "random", "--games=100", "--json"};
  const Json result = Json::parse(Output(match + Words{"--threads=1"}));
  EXPECT_EQ(result, Json::parse(Output(match + Words{"--threads=3"})));
  EXPECT_GT(result["advantage_low"], 0);
  EXPECT_EQ(result["verdict"], "stronger");
  EXPECT_EQ(Json::parse(Output({"match", "cooperative", "cooperative", "--json"}))["advantage"], 0);

  EXPECT_THAT(Agon({"match", "cooperative", "rollouts:10"}), Exits(2, "needs a game with turns"));
  EXPECT_THAT(Agon({"play", "cooperative"}), Exits(2, "board-game"));
  Output(Train("longer", {"temporal.reward=payoff", "temporal.horizon=3"}, "prisoners_dilemma"));
  EXPECT_THAT(Agon({"match", "cooperative", "longer"}), Exits(2, "with horizon 3"));
}

TEST_F(AnyMatchTest, PredatorsAndPreyTakeEachSideInTurn) {
  Output(Train("run", {"coevolution.bundle=" + SourcePath("configs/bundles/prey").string()},
               "coevolution"));
  const Json result = Json::parse(Output({"match", "run", "random", "--games=200", "--json"}));
  EXPECT_EQ(result["distinct_pairs"], 100);
  // Its prey starts from a trained one.
  EXPECT_GT(result["advantage_low"], 0);
  EXPECT_THAT(Agon({"match", "run:prey", "random"}), Exits(2, "holds no predator"));
}

}  // namespace
}  // namespace agon
