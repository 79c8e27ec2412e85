// report.html in a browser, and event files in TensorBoard's reader.

#include <csignal>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/cluster_fixture.h"
#include "tests/support/chromium.h"
#include "tests/support/python.h"

namespace agon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

using ReportTest = CliTest;

// What the page would show, without a browser.
Json RunsIn(const std::string& page) {
  const size_t start = page.find("{\"version\"");
  return Json::parse(page.substr(start, page.find("</script>") - start))["runs"];
}

class BrowserTest : public CliTest {
 protected:
  void SetUp() override {
    if (!Exists(kChromium)) GTEST_SKIP() << "it needs " << kChromium;
  }

  // What report_probe.html saw. Expects the console to hold only the probe's own line.
  static Json Open(const std::string& page) {
    const TempDir folder;
    const Path file = folder / "page.html";
    EXPECT_OK(
        ReplaceFile(file, page + ReadFile(SourcePath("tests/e2e/report_probe.html")).value()));
    const Ended ended = RunProgram(ChromiumCommand(folder / "profile") + Words{"--dump-dom", file});
    Words console = absl::StrSplit(ended.err, '\n');
    std::erase_if(console,
                  [](const std::string& line) { return !absl::StrContains(line, ":CONSOLE"); });
    EXPECT_THAT(console, ElementsAre(HasSubstr("the probe has run")));
    const size_t start = ended.out.find("SEEN") + 4;
    std::string json;
    EXPECT_TRUE(
        absl::Base64Unescape(ended.out.substr(start, ended.out.find('!', start) - start), &json));
    return Json::parse(json);
  }

  // Opens the run's own page, whose viewer starts at the last game.
  Json ExpectReport(const std::string& run, const Words& charts, const Words& flags = {}) const {
    Json seen = Open(ReadFile(data_ / run / "report.html").value());
    EXPECT_THAT(seen["charts"].get<Words>(), IsSupersetOf(charts));
    const Json game = JsonLines(Output(Words{"games", run, "--boards"} + flags)).back();
    Words boards = game["boards"];
    EXPECT_EQ(boards.size(), game["moves"].size() + 1);
    // The page cuts a long game short.
    if (seen["boards"].size() > 100) boards.resize(std::min(boards.size(), seen["boards"].size()));
    EXPECT_NE(boards.front(), boards.back());
    EXPECT_EQ(seen["boards"].get<Words>(), boards);
    EXPECT_EQ(seen["after_back"], boards[boards.size() - 2]);
    return seen;
  }
};

TEST_F(BrowserTest, EachMethodsReportDrawsItsChartsAndStepsThroughAGame) {
  Output(Train("board"));
  const Json seen = ExpectReport("board", {"Elo ladder", "Strength", "Policy loss", "Value loss",
                                           "Throughput", "End reasons"});
  std::string marks = seen["after_back"];
  std::erase_if(marks, [](char c) { return c != '.' && c != 'X' && c != 'O'; });
  EXPECT_EQ(seen["drawn"], marks);

  Output(Train("world", {"nashconv_auto_resume_threshold=0"}, "classic_2"));
  const std::string text = ExpectReport("world", {"NashConv", "Satisfaction"})["text"];
  EXPECT_THAT(text, AllOf(HasSubstr("latest before the retry, exact"),
                          HasSubstr("latest after the retry, exact"), HasSubstr("P >= 0.1 [")));

  Output(Train("cards", {}, "leduc_poker_ppo"));
  ExpectReport("cards", {"NashConv in training", "Return", "Entropy"});

  Output(Train("race", {"coevolution.generation_pairs=2"}, "coevolution"));
  ExpectReport("race", {"Prey fitness by block", "Predator fitness by block", "Prey probes",
                        "Prey champion matrix", "Predator champion matrix"});

  Output(Train("seeds", {"num_runs=2"}));
  const Json all = Open(Output({"report", "board", "seeds", "world", "race", "--out", "-"}));
  EXPECT_THAT(all["charts"].get<Words>(),
              IsSupersetOf({"Strength", "Satisfaction", "Prey probes"}));
  EXPECT_THAT(all["text"].get<std::string>(),
              AllOf(HasSubstr("board, random"), HasSubstr("seeds, random")));
}

TEST_F(BrowserTest, ComparedRunsShowTheKeysThatDifferAndTheirMeansOverSeeds) {
  const Json rows = Json::parse(Output({"sweep", "smoke/stag_hunt", "--run-id=s", "--json",
                                        "--vary=temporal.gamma=0.9,0.99", "--set=num_runs=3"}));
  const Json seen = Open(Output({"report", "s-gamma_0.9", "s-gamma_0.99", "--out=-"}));
  const std::string text = seen["text"];
  EXPECT_THAT(text, HasSubstr("RunSeedstemporal.gammas-gamma_0.930.9s-gamma_0.9930.99"));
  const std::string mark = "s-gamma_0.9, latest after the retry, exact, mean of 3 seeds: ";
  ASSERT_THAT(text, HasSubstr(mark));
  const std::string figure = text.substr(text.find(mark) + mark.size());
  EXPECT_NEAR(std::stod(figure), rows[0]["nashconv"], 1e-3);
  EXPECT_NEAR(std::stod(figure.substr(figure.find(" to ") + 4)), rows[0]["nashconv_high"], 1e-3);
}

TEST_F(BrowserTest, CountsAreWholeAndAColourMeansTheSameInEveryMatrix) {
  Output(Train("race", {"coevolution.generation_pairs=2"}, "coevolution"));
  const Json seen = Open(ReadFile(data_ / "race/report.html").value());
  EXPECT_EQ(seen["large_count"], "301,056");
  EXPECT_THAT(seen["legends"].get<Words>(),
              AllOf(testing::SizeIs(2), Each("0.000.250.500.751.00")));
  ASSERT_EQ(seen["shades"].size(), 8);
  for (const Json& cell : seen["shades"]) {
    const std::string colour = cell[1];
    const double opacity = std::stod(colour.substr(colour.rfind(' ')));
    EXPECT_NEAR(opacity, 0.05 + 0.7 * std::stod(cell[0].get<std::string>()), 0.01);
  }
}

TEST_F(BrowserTest, TextThatLooksLikeMarkupStaysText) {
  const Words plugin = {"--plugin-dir", PluginFolder("faulty")};
  Output(Train("board", {"alphazero.game=faulty_board", "alphazero.self_play.max_opening_moves=0",
                         "alphazero.evaluation.opening_moves=1"}) +
         plugin);
  const Json board = ExpectReport("board", {"End reasons"}, plugin);
  EXPECT_THAT(board["text"].get<std::string>(), HasSubstr("</script><img"));
  EXPECT_EQ(board["images"], 0);

  Output(Train("world", {"temporal.game=faulty_world"}, "stag_hunt") + plugin);
  EXPECT_THAT(Open(ReadFile(data_ / "world/report.html").value())["text"].get<std::string>(),
              HasSubstr("P < 0.5 ["));
}

TEST_F(BrowserTest, ARunThatHasDoneNothingHasAPage) {
  const Cluster cluster(data_.path());
  const Program store(cluster.Store());
  const Program coordinator(cluster.Coordinator());
  const Words runs = {"connect_four", "stag_hunt", "coevolution"};
  for (const std::string& run : runs) {
    ASSERT_THAT(cluster.Agon(Train(run, {}, run) + Words{"--continue", "--detach"}), Exits(0, ""));
  }
  const Json seen = Open(cluster.Agon(Words{"report", "--out=-"} + runs).out);
  EXPECT_THAT(seen["text"].get<std::string>(), HasSubstr("No game has been recorded yet"));
}

TEST_F(ReportTest, ALiveRunHasAPageAndGivesAFreshOne) {
  Program training(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 4));
  EXPECT_EQ(RunsIn(ReadFile(data_ / "run/report.html").value())[0]["state"], "running");
  Output({"report", "run", "--out", data_ / "fresh.html"});
  const Json run = RunsIn(ReadFile(data_ / "fresh.html").value())[0];
  EXPECT_GE(run["trials"][0]["rows"].size(), 4);
  EXPECT_EQ(run["games"].size(), 6);
  EXPECT_THAT(Agon({"report", "run", "--out", data_ / "run/report.html"}), Exits(2, "outside"));

  training.process().Signal(SIGINT);
  training.Wait();
  EXPECT_EQ(RunsIn(Output({"report", "run", "--out=-"}))[0]["state"], "stopped");
}

TEST_F(ReportTest, ALongRunIsThinnedAndALongEpisodeIsCut) {
  Output(Train("run",
               {"num_runs=13", "temporal.total_timesteps=400", "temporal.num_envs=1",
                "temporal.rollout_steps=8", "temporal.updates_per_generation=1",
                "calculate_conv=false", "nashconv_auto_resume=false"},
               "stag_hunt"));
  const Json trials = RunsIn(ReadFile(data_ / "run/report.html").value())[0]["trials"];
  EXPECT_EQ(trials.size(), 12);
  std::vector<int> steps;
  for (const Json& row : trials[11]["rows"]) {
    if (row.contains("training")) steps.push_back(row["training"]["steps"]);
  }
  EXPECT_THAT(steps, AllOf(testing::SizeIs(40), IsSupersetOf({8, 400})));

  Output(Train("harvest",
               {"temporal.horizon=400", "temporal.satisfaction.episodes=2", "calculate_conv=false",
                "nashconv_auto_resume=false"},
               "harvest"));
  const Json game = RunsIn(ReadFile(data_ / "harvest/report.html").value())[0]["games"][0];
  EXPECT_EQ(game["moves"].size(), 400);
  EXPECT_THAT(game["boards"].size(), AllOf(testing::Gt(100), testing::Lt(400)));
}

// The tags are worked out here in another way, from JSON pointers.
nlohmann::json ScalarsOf(const std::string& metrics, int seed) {
  nlohmann::json scalars;
  for (Json row : JsonLines(metrics)) {
    if (row["seed"] != seed) continue;
    const std::string step = Dump(row["stage"]);
    for (const char* key : {"format_version", "seed", "stage"}) row.erase(key);
    const Json flat = row.flatten();
    for (const auto& item : flat.items()) {
      if (!item.value().is_number()) continue;
      Words parts = absl::StrSplit(item.key().substr(1), '/');
      const Json& section = row[parts[0]];
      if (section.contains("side")) parts.insert(parts.begin() + 1, section["side"]);
      scalars[absl::StrJoin(parts, "/")][step] = item.value().get<float>();
    }
  }
  return scalars;
}

TEST_F(ReportTest, TensorBoardReadsTheValuesOfTheMetrics) {
  const Words script = PythonCommand("tests/e2e/read_tensorboard.py");
  if (script.empty()) GTEST_SKIP() << kNeedsPython;
  for (const std::string run : {"connect_four", "stag_hunt", "coevolution"}) {
    const bool two_seeds = run == "stag_hunt";
    Output(Train(run, {two_seeds ? "num_runs=2" : "num_runs=1"}, run));
    const Path folder = data_ / run / "tensorboard" / (two_seeds ? "seed-43" : "");
    if (run == "connect_four") {
      // A torn file is mended, and then extended.
      resize_file(folder / "events.out.tfevents.agon", 100);
      Output({"resume", run, "--set", "alphazero.generations=5"});
    }
    const nlohmann::json expected =
        ScalarsOf(ReadFile(data_ / run / "metrics.jsonl").value(), two_seeds ? 43 : 42);
    EXPECT_GT(expected.size(), 20);
    const Ended read = RunProgram(script + Words{folder});
    ASSERT_THAT(read, Exits(0, ""));
    EXPECT_EQ(nlohmann::json::diff(nlohmann::json::parse(read.out), expected).dump(), "[]") << run;
  }
}

}  // namespace
}  // namespace agon
