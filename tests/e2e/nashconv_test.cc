// nashconv and results, and the other commands on a temporal run.

#include "absl/strings/str_split.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class NashConvTest : public CliTest {
 protected:
  Json Measure(const std::string& config, Words words) const {
    words.insert(words.begin(), {"nashconv", SourcePath("configs/" + config + ".yaml"), "--json"});
    return Json::parse(Output(words));
  }
  Json Result(const std::string& run_id) const {
    return Json::parse(ReadFile(data_ / run_id / "result.json").value());
  }
};

TEST_F(NashConvTest, UniformPlayHasTheKnownValues) {
  const Json pursuit = Measure("classic_2", {"--policy=uniform"});
  EXPECT_EQ(pursuit["mode"], "exact");
  EXPECT_NEAR(pursuit["nashconv"], 1.022717, 1e-6);
  EXPECT_NEAR(pursuit["values"][0], 0.533015, 1e-6);
  EXPECT_NEAR(pursuit["best_response_values"][1], 0.999985, 1e-6);

  // OpenSpiel's value, which `tools/bench open_spiel` computes again.
  const Json exact = Measure("tic_tac_toe", {"--policy=uniform"});
  EXPECT_NEAR(exact["nashconv"], 1.9196593915343916, 1e-9);
  const Json sampled = Measure("tic_tac_toe", {"--policy=uniform", "--mode=sampled",
                                               "--set=alphazero.best_response_simulations=500"});
  EXPECT_EQ(sampled["mode"], "sampled");
  EXPECT_LE(sampled["low"], exact["nashconv"]);
  EXPECT_GT(sampled["nashconv"], 1.8);
  EXPECT_THAT(Entries(data_.path()), IsEmpty());
}

TEST_F(NashConvTest, ATrainedModelGetsTheValueThatItsRunReported) {
  for (const std::string name : {"stag_hunt", "coins", "tic_tac_toe"}) {
    Output(Train(name, {"calculate_conv=true"}, name));
    Json reported = Result(name)["nash_runs"][0];
    reported.erase("run_idx");
    reported.erase("best_nashconv");
    EXPECT_EQ(Measure("smoke/" + name, {"--policy", name + ":latest"}), reported);
  }
  const Path config = SourcePath("configs/smoke/coins.yaml");
  EXPECT_THAT(Output({"nashconv", config, "--policy=uniform"}), HasSubstr("(sampled, over"));
  EXPECT_THAT(Agon({"nashconv", config}), Exits(2, "--policy is required"));
  EXPECT_THAT(Agon({"nashconv", config, "--policy=uniform", "--mode=exact"}),
              Exits(2, "cannot be exact"));
  EXPECT_THAT(Agon({"nashconv", config, "--policy=stag_hunt"}), Exits(2, "it plays \"stag_hunt\""));
  EXPECT_THAT(Agon({"nashconv", config, "--policy=tic_tac_toe"}),
              Exits(2, "temporal-game checkpoint"));
  EXPECT_THAT(Agon({"play", "coins"}), Exits(2, "a game without turns"));

  EXPECT_THAT(Output({"results", "stag_hunt", "tic_tac_toe"}),
              Not(HasSubstr("mix exact and sampled")));
  EXPECT_THAT(Output({"results", "stag_hunt", "coins"}), HasSubstr("mix exact and sampled"));
  const Ended csv = Agon({"results", "coins", "tic_tac_toe", "--format=csv"});
  EXPECT_THAT(csv, Exits(0, "mix exact and sampled"));
  const Words lines = absl::StrSplit(csv.out, '\n', absl::SkipEmpty());
  EXPECT_THAT(
      lines, ElementsAre(HasSubstr(",nashconv,mode,"), HasSubstr(",sampled"), HasSubstr(",exact")));
  EXPECT_EQ(std::ranges::count(lines[2], ','), std::ranges::count(lines[0], ','));
}

TEST_F(NashConvTest, ResultsAndGamesShowEachTrialOfARetriedRun) {
  Output(Train("run", {"num_runs=2", "calculate_conv_quick=true"}, "classic_2"));
  const Json event = Result("run")["auto_resume_events"].at(0);
  const Json rows = Json::parse(Output({"results", "run", "--json"}));
  ASSERT_THAT(rows, SizeIs(2));
  EXPECT_EQ(rows[0]["nashconv_before_retry"], event["initial_nashconv"]);
  EXPECT_EQ(rows[0]["nashconv"], event["final_nashconv"]);
  EXPECT_EQ(rows[0]["steps"], event["original_steps"].get<int>() + event["extra_steps"].get<int>());
  EXPECT_EQ(rows[1]["steps"], event["original_steps"]);
  EXPECT_EQ(rows[1]["mode"], nullptr);
  EXPECT_THAT(Agon({"resume", "run", "--set", "temporal.total_timesteps=1e6"}),
              Exits(2, "has been retried"));

  EXPECT_THAT(JsonLines(Output({"games", "run"})), SizeIs(64));
  const std::vector<Json> escapes = JsonLines(Output({"games", "run", "--outcome=01"}));
  ASSERT_THAT(escapes, Not(IsEmpty()));
  EXPECT_THAT(escapes[0]["returns"], ElementsAre(0, 1));
  EXPECT_THAT(escapes[0]["moves"].dump(), HasSubstr("/down"));
}

TEST_F(NashConvTest, ASkippedRetryAndAnIdleKeyAreLogged) {
  EXPECT_THAT(Agon(Train("run", {"nashconv_auto_resume_step_fraction=0"}, "classic_2")),
              Exits(0, "skipped the retry"));
  EXPECT_THAT(ReadFile(data_ / "run/logs/coordinator.log").value(), HasSubstr("skipped the retry"));
  EXPECT_THAT(Agon({"check", SourcePath("configs/coins.yaml"), "--set", "calculate_conv=false"}),
              Exits(0, "nashconv_auto_resume does nothing without calculate_conv"));
}

}  // namespace
}  // namespace agon
