// Games with chance, or with other than two players, through the commands.

#include "tests/e2e/cluster_fixture.h"

namespace agon {
namespace {

using testing::HasSubstr;
using DiceAndPlayersTest = CliTest;

TEST_F(DiceAndPlayersTest, PigIsTrainedMeasuredRecordedAndPlayed) {
  Output(Train(
      "p", {"calculate_conv=true", "nashconv.episodes=20", "alphazero.best_response_simulations=8"},
      "pig"));
  EXPECT_THAT(Output({"verify", "p"}), HasSubstr("is sound"));
  EXPECT_THAT(Output({"games", "p"}), HasSubstr(R"("roll","6")"));
  EXPECT_GT(Json::parse(Output({"results", "p", "--json"}))[0]["nashconv"], 0);

  EXPECT_THAT(Agon({"analyze", "p"}, "roll\n"), Exits(2, "chance moves next"));
  const Json won = Json::parse(Output({"analyze", "p", "--json"}, "roll 6 roll 6 roll 6 roll 2\n"));
  EXPECT_EQ(won["move"], "stop");
  EXPECT_EQ(won["value"], 1);

  const Words play = {"play", "p", "--seed=5", "--simulations=8"};
  const std::string game = Output(play, "6\nroll\nroll\nstop\nquit\n");
  EXPECT_THAT(game, HasSubstr("Chance gives"));
  EXPECT_EQ(game, Output(play, "6\nroll\nroll\nstop\nquit\n"));
  EXPECT_THAT(Agon({"play", "p", "--seat=third"}), Exits(2, "has no third player"));
}

TEST_F(DiceAndPlayersTest, ThreePlayersHaveThreeOfEverything) {
  Output(Train(
      "c", {"calculate_conv=true", "nashconv.episodes=10", "alphazero.best_response_simulations=8"},
      "connect_four_3"));
  EXPECT_THAT(Output({"verify", "c"}), HasSubstr("is sound"));
  const Json game = JsonLines(Output({"games", "c", "--outcome=third_player_wins"})).at(0);
  EXPECT_EQ(game["returns"], Json({-0.5, -0.5, 1}));
  EXPECT_EQ(game["scores"].back(), Json({0, 0, 1}));

  const Json match = Json::parse(Output({"match", "c", "random", "--games=29", "--json"}));
  EXPECT_EQ(match["wins"].get<int>() + match["draws"].get<int>() + match["losses"].get<int>(), 30);
  EXPECT_NEAR(match["mean_return"],
              (match["wins"].get<int>() - match["losses"].get<int>() / 2.0) / 30, 1e-9);
  EXPECT_NEAR(match["advantage"], match["mean_return"], 1e-9);
  EXPECT_GT(match["advantage_low"], 0);
  EXPECT_THAT(Output({"play", "c", "--seat=third"}, "quit\n"), HasSubstr("as the second player"));
}

TEST_F(DiceAndPlayersTest, APluginKeepsItsNameAndALonePlayerLearnsItsBestPlay) {
  const Words plugin = {"--plugin-dir", PluginFolder("namesake")};
  const Words game = {"alphazero.game=pig", "calculate_conv=true"};
  Output(Train("d", game + Words{"alphazero.generations=12", "alphazero.self_play.games=400",
                                 "alphazero.self_play.games_per_task=400",
                                 "alphazero.training.samples_per_position=8"}) +
         plugin);
  const Json result = Json::parse(Output(Words{"results", "d", "--json"} + plugin))[0];
  EXPECT_LT(result["nashconv"], 0.1) << "uniform play has 0.75";

  const std::vector<Json> answers =
      JsonLines(Output(Words{"analyze", "d", "--json"} + plugin, "3\n4\n"));
  EXPECT_EQ(answers[0]["move"], "again");
  EXPECT_NEAR(answers[0]["value"], 3.5, 0.05);
  EXPECT_EQ(answers[1]["move"], "keep");
  const Json match = Json::parse(Output(
      Words{"match", "d", "random", "--games=2000", "--opening-moves=0", "--json"} + plugin));
  EXPECT_NEAR(match["mean_return"], 4.25, 0.15);
  EXPECT_NEAR(match["advantage"], 0.75, 0.15);

  EXPECT_THAT(Agon({"analyze", "d"}, "3\n").err, HasSubstr("--plugin-dir"));
}

TEST_F(DiceAndPlayersTest, AMethodNamesTheTraitThatAGameLacksAndTheMethodThatFits) {
  EXPECT_THAT(Agon({"check", "pig", "--set=alphazero.game=harvest"}),
              Exits(2, "needs players who take turns; train it in the section temporal"));
  EXPECT_THAT(Agon({"check", "harvest", "--set=temporal.game=pig"}),
              Exits(2, "move at the same time; train it in the section alphazero"));
}

}  // namespace
}  // namespace agon
