// `agon match` in games that are not won or lost on a board.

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
  EXPECT_THAT(Agon({"match", "cooperative", "random", "--opening-moves=3"}),
              Exits(2, "for games with turns"));
  EXPECT_THAT(Agon({"match", data_ / "cooperative/checkpoints/best.safetensors", "random"}),
              Exits(2, "name its run"));
  EXPECT_THAT(Agon({"play", "cooperative"}), Exits(2, "a game without turns"));
  Output(Train("longer", {"temporal.reward=payoff", "temporal.horizon=3"}, "prisoners_dilemma"));
  EXPECT_THAT(Agon({"match", "cooperative", "longer"}), Exits(2, "with horizon 3"));
}

TEST_F(AnyMatchTest, AGameThatRepeatsByLuckIsNewEvidenceButNoNewGame) {
  Output(Train("short", {"temporal.reward=payoff", "temporal.horizon=1"}, "prisoners_dilemma"));
  const Json result = Json::parse(Output({"match", "short", "random", "--games=400", "--json"}));
  EXPECT_LE(result["distinct_games"], 4 * 4);
  EXPECT_EQ(result["distinct_pairs"], 200);
}

TEST_F(AnyMatchTest, TheDiceExampleIsPlayedToItsLastRollAndItsSmallGainsEarnPromotion) {
  const Words plugin = {"--plugin-dir", PluginFolder("greed")};
  const auto after = [&](const std::string& moves) {
    return Json::parse(Output(Words{"rules", "greed", "replay"} + plugin, moves));
  };
  EXPECT_EQ(after("take take take take take roll")["mover"], "chance");
  EXPECT_THAT(after("take take take take take roll 6")["returns"], ElementsAre(4, 4, 8));

  Output(Words{"train", SourcePath("examples/dice/greed.yaml")} + plugin);
  const std::vector<Json> rows = JsonLines(ReadFile(data_ / "greed/metrics.jsonl").value());
  const Json::json_pointer verdict("/evaluation/opponents/best/verdict");
  EXPECT_EQ(std::ranges::find_if(rows, [&](const Json& row) { return row.contains(verdict); })
                ->at(verdict),
            "stronger");
  EXPECT_THAT(Output(Words{"match", "greed", "random", "--games=900", "--simulations=16"} + plugin),
              HasSubstr("greed is stronger"));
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
