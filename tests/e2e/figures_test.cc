// That a figure is of the model, the game and the settings that it says it is of.

#include "absl/strings/str_format.h"
#include "tests/e2e/model_fixture.h"

namespace agon {
namespace {

class FiguresTest : public ModelsTest {
 protected:
  std::string ConfigFile(const std::string& text) const {
    EXPECT_OK(ReplaceFile(data_ / "config.yaml", text));
    return data_ / "config.yaml";
  }

  Json Measure(const std::string& config, const std::string& policy, const Words& more = {}) const {
    return Json::parse(Output(Words{"nashconv", config, "--policy", policy, "--json"} + more));
  }

  Json Result(const std::string& run_id) const {
    return Json::parse(ReadFile(data_ / run_id / "result.json").value());
  }
};

TEST_F(FiguresTest, TheHeadlineIsOfBestAndBestIsNoMoreExploitableThanLatest) {
  const std::string out =
      Output(Train("run", {"calculate_conv=true", "nashconv_auto_resume=false"}, "tic_tac_toe"));
  const double best = Measure("smoke/tic_tac_toe", "run")["nashconv"];
  EXPECT_THAT(out, HasSubstr(absl::StrFormat("NashConv %.4f (exact) for best", best)));
  EXPECT_EQ(Result("run")["best_nash_runs"][0]["nashconv"], best);
  EXPECT_LE(best, Result("run")["nash_runs"][0]["nashconv"]);
  EXPECT_THAT(ReadFile(data_ / "run/metrics.jsonl").value(), HasSubstr("best_nashconv"));
}

TEST_F(FiguresTest, WithoutAMeasurementLatestBecomesBestUnlessItIsShownToBeWeaker) {
  Output(Train("run", {"alphazero.training.learning_rate=1e-7"}));
  EXPECT_EQ(Result("run")["trials"][0]["best"], Result("run")["trials"][0]["latest"]);
}

TEST_F(FiguresTest, AfterARetryBestIsTheLessExploitableAndAMeasurementHasItsSeed) {
  Output(Train("run", {"num_runs=4", "temporal.ippo.exact_iterations=0"}, "matching_pennies"));
  Json result = Result("run");
  int worse = 0;
  for (Json& event : result["auto_resume_events"]) {
    const Json best = Measure("smoke/matching_pennies", "run:seed-" + Dump(event["run_seed"]));
    EXPECT_EQ(best["nashconv"], std::min(event["initial_nashconv"], event["final_nashconv"]));
    EXPECT_EQ(best["run_seed"], event["run_seed"]);
    worse += event["final_nashconv"] > event["initial_nashconv"] ? 1 : 0;
  }
  EXPECT_GT(worse, 0);
}

TEST_F(FiguresTest, ABestResponseKnowsOnlyWhatItsAgentSees) {
  const Words plugins = {"--plugin-dir", PluginFolder("kalah"), "--plugin-dir",
                         PluginFolder("secret")};
  const Json secret = Measure(ConfigFile("temporal: {game: secret_coin}"), "uniform", plugins);
  EXPECT_EQ(secret["mode"], "exact");
  EXPECT_THAT(secret["best_response_values"], ElementsAre(1, 0.5));
  EXPECT_THAT(Measure("open_coin", "uniform", plugins)["best_response_values"], ElementsAre(1, 1));
}

TEST_F(FiguresTest, PayoffsKeepTheirDigits) {
  const std::string config = ConfigFile(
      "temporal: {game: matrix, reward: payoff, horizon: 10, matrix: {actions: [A, B], "
      "row_payoffs: [[500000.01, 500000.01], [500000, 500000]], column_payoffs: [[0, 0], [0, "
      "0]]}}");
  EXPECT_NEAR(Measure(config, "uniform")["nashconv"], 0.05, 1e-7);
}

TEST_F(FiguresTest, ARepeatedGameIsNoNewEvidence) {
  const std::string model = ModelFile();
  for (const char* simulations : {"2", "5", "12", "40"}) {
    const Ended ended = Agon({"match", model, model, "--simulations=20", "--second-simulations",
                              simulations, "--games=40", "--opening-moves=0", "--json"});
    EXPECT_THAT(ended, Exits(0, "raise --opening-moves"));
    const Json match = Json::parse(ended.out);
    EXPECT_EQ(match["verdict"], "undecided");
    EXPECT_LT(match["low"], 0.5);
    EXPECT_GT(match["high"], 0.5);
  }
}

TEST_F(FiguresTest, AModelPlaysWithTheSearchThatItWasPromotedWith) {
  Output(Train("run", {"alphazero.search.c_puct=20", "alphazero.generations=1"}));
  Output({"export", "run", data_ / "own.safetensors"});
  BoardModel model = ParseBoardModel(ReadFile(data_ / "own.safetensors").value()).value();
  EXPECT_EQ(model.SearchWith(1).c_puct, 20);
  model.search.reset();
  ASSERT_OK(ReplaceFile(data_ / "usual.safetensors", SerializeBoardModel(model)));

  const auto analyze = [&](const std::string& name) {
    return Output({"analyze", name, "--json"}, "4\n");
  };
  EXPECT_EQ(analyze("run"), analyze(data_ / "own.safetensors"));
  EXPECT_NE(analyze("run"), analyze(data_ / "usual.safetensors"));
}

TEST_F(FiguresTest, AScoreAfterTheMovesIsNeverPlayedAsAMove) {
  const std::string model = ModelFile();
  for (const char* line : {"121212 3\n", "4455 -2\n", "445566,0\n"}) {
    const Ended ended = Agon({"analyze", model, "--json"}, line);
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.out, HasSubstr("may be a score")) << line;
  }
  EXPECT_EQ(Json::parse(Output({"analyze", model, "--json"}, "121212\t3\n"))["value"], 1);
}

TEST_F(FiguresTest, TranscriptsAreReadWithTheirPassesAndMoveNumbers) {
  const auto replay = [&](const std::string& moves) {
    return Output({"rules", "othello", "replay"}, moves + "\n");
  };
  for (const char* written :
       {"D3C3B3B2F5A3A1C1PA", "d3c3b3b2f5a3a1c1PS", "d3 c3 b3 b2 f5 a3 a1 c1 --",
        "1. d3 c3 2. b3 b2 3. f5 a3 4.a1 c1 5. pass"}) {
    EXPECT_EQ(replay(written), replay("d3 c3 b3 b2 f5 a3 a1 c1 pass")) << written;
  }
}

TEST_F(FiguresTest, AFileIsWrittenOnlyInTheFormatThatItsNameSays) {
  for (const char* name : {"model.gguf", "model.PT"}) {
    EXPECT_THAT(Agon({"export", ModelFile(), data_ / name}),
                Exits(2, "only .safetensors or .onnx"));
    EXPECT_FALSE(Exists(data_ / name));
  }
  EXPECT_THAT(Agon({"report", "run", "--out", data_ / "report.pdf"}), Exits(2, "only .html"));
  Output({"export", ModelFile(), data_ / "model-v1.2"});
}

TEST_F(FiguresTest, SgfNamesTheRulesThatWerePlayed) {
  Output(Train("run", {"alphazero.game=go(size=5,suicide=0)", "alphazero.generations=1"}, "go"));
  EXPECT_THAT(Output({"games", "run", "--format=sgf"}),
              AllOf(HasSubstr("RU[Chinese]"), Not(HasSubstr("Tromp"))));
}

}  // namespace
}  // namespace agon
