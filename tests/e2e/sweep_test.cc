// agon sweep, and results --summary.

#include <cmath>
#include <csignal>

#include "tests/e2e/cluster_fixture.h"

namespace agon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SweepTest : public CliTest {
 protected:
  static Words Sweep(const Words& words) {
    return Words{"sweep", "smoke/stag_hunt", "--run-id=s", "--json"} + words;
  }

  Words Runs() const {
    Words ids;
    const std::vector<Path> folders = ListDirectory(data_.path()).value();
    for (const Path& folder : folders) {
      if (Exists(folder / "config.yaml")) ids.push_back(folder.filename());
    }
    return ids;
  }
};

TEST_F(SweepTest, EachCombinationHasARowWithItsKeysAndItsMeansOverSeeds) {
  const Json rows = Json::parse(Output(Sweep(
      {"--vary=temporal.horizon=5,6", "--vary=temporal.gamma=0.9, 0.99", "--set=num_runs=2"})));
  ASSERT_EQ(rows.size(), 4);
  const Json& row = rows[1];
  EXPECT_EQ(row["run_id"], "s-gamma_0.9-horizon_6");
  EXPECT_EQ(row["temporal.gamma"], 0.9);
  EXPECT_EQ(row["temporal.horizon"], 6);
  EXPECT_FALSE(row.contains("num_runs"));

  const Json seeds = Json::parse(Output({"results", row["run_id"], "--json"}));
  const double first = seeds[0]["nashconv"];
  const double second = seeds[1]["nashconv"];
  constexpr double kStudentForTwo = 12.7062047;
  EXPECT_NEAR(row["nashconv"], (first + second) / 2, 1e-12);
  EXPECT_NEAR(row["nashconv_high"],
              (first + second + kStudentForTwo * std::abs(first - second)) / 2, 1e-6);

  // One seed gives no interval.
  Output(Train("alone", {}, "stag_hunt"));
  EXPECT_EQ(Json::parse(Output({"results", "alone", "--summary", "--json"}))[0].at("nashconv_low"),
            nullptr);
}

TEST_F(SweepTest, AFaultInAnyCombinationStartsNothing) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--vary=temporal.gamma=0.9,7"}, "with temporal.gamma=7"},
      {{"--vary=temporal.gammma=0.9,0.8"}, "did you mean"},
      {{"--vary=temporal.gamma=0.9,0.90"}, "the config is the same"},
      {{"--vary=temporal.gamma=0.9,"}, "no value left empty"},
      {{"--vary=temporal.gamma"}, "KEY=A,B,C"},
      {{"--vary=temporal.hidden=[8,8"}, "without its partner"},
      {{"--vary=seed=1,2", "--vary=seed=3"}, "given once more"},
      {{"--vary=seed=1,2", "--set=seed=3"}, "given once more"},
      {{"--vary=seed=1,2,3", "--max-runs=2"}, "3 combinations"},
      {{"--vary=seed=1,2,3,4,5,6,7,8,9", "--vary=temporal.horizon=1,2,3,4,5,6,7,8"},
       "64 is the most"},
      {{}, "a key to vary"}};
  for (const auto& [words, message] : cases) EXPECT_THAT(Agon(Sweep(words)), Exits(2, message));
  EXPECT_THAT(Runs(), IsEmpty());
}

TEST_F(SweepTest, ACommaInBracketsBelongsToItsValue) {
  const Json rows =
      Json::parse(Output({"sweep", "smoke/go", "--json", "--set=alphazero.generations=1",
                          "--vary=alphazero.game=go(size=4,komi=0.5),go(size=5)"}));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(rows[0]["alphazero.game"].get<std::string>(), HasSubstr("size=4,komi=0.5"));
}

TEST_F(SweepTest, AfterAKillTheSameCommandGivesTheSameResults) {
  const Words more = {"--set=temporal.total_timesteps=20000", "--vary=seed=1,2,3"};
  Program killed(Command(Sweep(more)));
  ASSERT_TRUE(WaitForStages("s-seed_2", 1));
  killed.process().Signal(SIGKILL);
  killed.Wait();
  const auto finished = Checkpoints("s-seed_1");
  ASSERT_TRUE(Eventually([&] { return Agon(Sweep(more)).status == 0; }));
  EXPECT_THAT(Runs(), ElementsAre("s-seed_1", "s-seed_2", "s-seed_3"));
  EXPECT_EQ(Checkpoints("s-seed_1"), finished);

  Output(Train("whole", {"temporal.total_timesteps=20000", "seed=2"}, "stag_hunt"));
  const Json rows = Json::parse(Output({"results", "s-seed_2", "whole", "--json"}));
  EXPECT_EQ(rows[0].at("nashconv"), rows[1].at("nashconv"));

  EXPECT_THAT(Agon(Sweep(more + Words{"--set=temporal.gamma=0.5"})),
              Exits(2, "exists with another temporal.gamma"));
}

TEST_F(SweepTest, OnAClusterAllAreSubmittedAtOnce) {
  const Cluster cluster(data_.path());
  const auto daemons = cluster.Start();
  const Words sweep = Sweep({"--vary=temporal.gamma=0.9,0.99"});
  EXPECT_EQ(cluster.Agon(sweep + Words{"--detach"}).out, "s-gamma_0.9\ns-gamma_0.99\n");
  const Ended followed = cluster.Agon(sweep);
  ASSERT_THAT(followed, Exits(0, ""));
  EXPECT_EQ(Json::parse(followed.out).at(1)["state"], "finished");
}

}  // namespace
}  // namespace agon
