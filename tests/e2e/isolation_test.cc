// That one run, plug-in or worker cannot harm the others.

#include "tests/e2e/cluster_fixture.h"
#include "tests/e2e/model_fixture.h"

namespace agon {
namespace {

class IsolationTest : public ModelsTest {
 protected:
  static Words FaultyPlugin() {
    return {"--plugin-dir", PluginFolder("faulty"), "--plugin-seconds=2"};
  }

  // A cluster in which the plug-in hangs in `program`.
  static std::vector<std::unique_ptr<Program>> StartHangingIn(const std::string& program,
                                                              const Cluster& cluster) {
    std::vector<std::unique_ptr<Program>> daemons;
    daemons.push_back(std::make_unique<Program>(cluster.Store()));
    for (Words command : {cluster.Coordinator(), cluster.Agent("agon-learner"),
                          cluster.Agent("agon-self-play-worker")}) {
      command[0] = Path(AGON_PROGRAM_DIR) / command[0];
      daemons.push_back(std::make_unique<Program>(
          Words{"/usr/bin/env", "AGON_TEST_HANG_IN=" + program} + command + FaultyPlugin()));
    }
    for (const auto& daemon : daemons) daemon->Address();
    return daemons;
  }

  static Words TrainFaulty(const std::string& game = "faulty_board") {
    return Train("bad", {"alphazero.game=" + game, "calculate_conv=false"}, "tic_tac_toe") +
           FaultyPlugin();
  }
};

TEST_F(IsolationTest, APluginThatHangsInAWorkerFailsItsRunAndTheWorkerIsReplaced) {
  const Cluster cluster(data_.path());
  const auto daemons = StartHangingIn("agon-self-play-worker", cluster);
  EXPECT_THAT(cluster.Agon(TrainFaulty()), Exits(1, "has hung"));
  EXPECT_THAT(cluster.Agon(Train("good")), Exits(0, ""));
  EXPECT_THAT(daemons[3]->err(), HasSubstr("restarting"));
}

TEST_F(IsolationTest, TheCoordinatorPlaysNoMoveEvenForTheReport) {
  const Cluster cluster(data_.path());
  const auto daemons = StartHangingIn("agon-coordinator", cluster);
  EXPECT_THAT(cluster.Agon(TrainFaulty()), Exits(0, ""));
  EXPECT_THAT(
      cluster.Agon(Train("world", {"temporal.game=faulty_world"}, "stag_hunt") + FaultyPlugin()),
      Exits(0, ""));
  for (const char* run : {"bad", "world"}) {
    EXPECT_THAT(ReadFile(data_ / run / "report.html").value(), HasSubstr("\"boards\":["));
  }
  EXPECT_THAT(daemons[1]->err(), Not(HasSubstr("restarting")));
}

TEST_F(IsolationTest, APluginThatHangsInTheCoordinatorStopsOnlyItsOwnRun) {
  const Cluster cluster(data_.path());
  ASSERT_THAT(RunProgram(Command(TrainFaulty("faulty_maker(misbehaves=1)") +
                                 Words{"--set=alphazero.generations=1"})),
              Exits(0, ""));
  const auto daemons = StartHangingIn("agon-coordinator", cluster);
  EXPECT_THAT(cluster.Agon({"resume", "bad", "--set=alphazero.generations=2"}),
              Exits(1, "has hung"));
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(daemons[1]->err(), "restarting"); }));
  EXPECT_THAT(cluster.Agon(Train("good") + Words{"--continue"}), Exits(0, ""));
}

TEST_F(IsolationTest, WhatCannotFitIsRefusedBeforeARunIsMade) {
  const Words huge_batch = {"alphazero.training.batch_size=65536",
                            "alphazero.network={blocks: 40, channels: 256}"};
  EXPECT_THAT(Agon(Train("run", huge_batch + Words{"alphazero.game=go(size=19)"})),
              Exits(2, "GiB of memory"));
  EXPECT_THAT(Agon({"analyze", ModelFile("go(size=19)"), "--simulations=10000000"}, "\n"),
              Exits(2, "GiB of memory"));
  const Words exact = {"calculate_conv=true", "nashconv={mode: exact, max_exact_states: 50}"};
  for (const char* preset : {"connect_four", "classic_2"}) {
    EXPECT_THAT(Agon(Train("run", exact, preset)), Exits(2, "cannot be exact"));
  }
  EXPECT_FALSE(Exists(data_ / "run"));
}

TEST_F(IsolationTest, ASharedLearnerRefusesABatchThatWouldKillIt) {
  const Cluster cluster(data_.path());
  const auto daemons = cluster.Start();
  EXPECT_THAT(cluster.Agon(Train("bad", {"alphazero.training.batch_size=65536",
                                         "alphazero.network={blocks: 40, channels: 256}",
                                         "alphazero.game=go(size=19)"})),
              Exits(1, "GiB of memory"));
  EXPECT_THAT(cluster.Agon(Train("good")), Exits(0, ""));
}

TEST_F(IsolationTest, AWorkersNameCannotForgeALineOfALogOrATable) {
  const Cluster cluster(data_.path());
  const Program coordinator(cluster.Coordinator());
  const Program worker(cluster.Agent("agon-self-play-worker") +
                       Words{"--name", "w\nFORGED\x1b[2J"});
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(coordinator.err(), "has joined"); }));
  for (const std::string& text : {coordinator.err(), cluster.Agon({"workers"}).out}) {
    EXPECT_THAT(text, AllOf(HasSubstr("w\\nFORGED"), Not(HasSubstr("\x1b"))));
  }
}

}  // namespace
}  // namespace agon
