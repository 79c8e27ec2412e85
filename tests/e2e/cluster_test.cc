// The four daemons started by hand, and the agon command against them.

#include <csignal>

#include "rpc/client.h"
#include "tests/e2e/cluster_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class ClusterTest : public CliTest {
 protected:
  bool WaitsFor(const std::string& text) const {
    return Eventually([&] {
      return absl::StrContains(cluster_.Agon({"status", "run"}).out, "waiting for       " + text);
    });
  }

  const Cluster cluster_{data_.path()};
};

TEST_F(ClusterTest, DaemonsStartInAnyOrderAnswerProbesAndStopCleanly) {
  std::vector<std::unique_ptr<Program>> daemons;
  for (const Words& command :
       {cluster_.Agent("agon-learner"), cluster_.Agent("agon-self-play-worker"),
        cluster_.Coordinator(), cluster_.Store()}) {
    const std::string address = daemons.emplace_back(std::make_unique<Program>(command))->Address();
    EXPECT_THAT(address, testing::StartsWith("127.0.0.1:"));
    EXPECT_EQ(Output({"health", address}), "serving\n");
    // Field 7 asks for the list of services.
    EXPECT_THAT(CallRaw(Peer("the daemon", address),
                        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", "\x3a\x01*")
                    .value(),
                HasSubstr(daemons.size() > 2 ? "agon.v1.ReplayStoreService" : "grpc.reflection"));
  }
  ASSERT_TRUE(Eventually([&] { return cluster_.Agon({"runs"}).status == 0; }));

  Words second = Train("second");
  second.insert(second.end(), {"--init-from", "first"});
  for (const Words& words : {Train("first"), second, Words{"verify", "second"}, Words{"workers"},
                             Words{"prune", "second", "--yes"}, Words{"rm", "second", "--yes"}}) {
    EXPECT_THAT(cluster_.Agon(words), Exits(0, "")) << words[0];
  }
  const Words measure = {"nashconv", SourcePath("configs/stag_hunt.yaml"), "--policy=uniform"};
  EXPECT_THAT(cluster_.Agon(measure).out, HasSubstr("NashConv 0.318182 (exact"));
  EXPECT_THAT(Json::parse(cluster_.Agon({"runs", "--json"}).out), SizeIs(1));
  EXPECT_THAT(cluster_.Agon({"results", "first"}).out, HasSubstr("connect_four"));
  const std::string games = cluster_.Agon({"games", "first"}).out;
  for (const auto& daemon : daemons) {
    daemon->process().Signal(SIGTERM);
    EXPECT_THAT(daemon->Wait(), Exits(0, "stopping"));
  }
  EXPECT_THAT(Agon({"health", cluster_.store()}), Exits(1, cluster_.store()));
  Output(Train("local"));
  EXPECT_EQ(Checkpoints("first"), Checkpoints("local"));
  EXPECT_TRUE(games == Output({"games", "local"}));
}

TEST_F(ClusterTest, StatusNamesTheDaemonThatIsMissing) {
  EXPECT_THAT(cluster_.Agon({"status", "run"}),
              Exits(1, "the coordinator at " + cluster_.coordinator()));
  auto store = std::make_unique<Program>(cluster_.Store());
  const Program coordinator(cluster_.Coordinator());
  Words submit = TrainForever("run");
  submit.emplace_back("--detach");
  ASSERT_TRUE(Eventually([&] { return cluster_.Agon(submit).status == 0; }));
  EXPECT_TRUE(WaitsFor("a learner"));
  const Program learner(cluster_.Agent("agon-learner"));
  ASSERT_TRUE(WaitForStages("run", 1));
  EXPECT_TRUE(WaitsFor("a worker"));
  const Program worker(cluster_.Agent("agon-self-play-worker"));
  EXPECT_THAT(cluster_.Agon({"rm", "run", "--yes"}), Exits(1, "cancel it first"));

  store.reset();
  EXPECT_TRUE(WaitsFor("the replay store at " + cluster_.store()));
  const int stages = Stages("run");
  store = std::make_unique<Program>(cluster_.Store());
  EXPECT_TRUE(WaitForStages("run", stages + 2));
}

TEST_F(ClusterTest, ARunIsFollowedPausedResumedAndCancelled) {
  const auto daemons = cluster_.Start();
  Program follower(cluster_.Remote(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 2));
  EXPECT_THAT(cluster_.Agon({"pause", "run"}), Exits(0, ""));
  EXPECT_THAT(cluster_.Agon({"runs"}).out, HasSubstr("paused"));
  EXPECT_THAT(cluster_.Agon(TrainForever("run")), Exits(2, "exists already"));
  EXPECT_THAT(cluster_.Agon(TrainForever("run") + Words{"--continue", "--detach"}), Exits(0, ""));
  EXPECT_TRUE(WaitForStages("run", Stages("run") + 2));
  EXPECT_THAT(cluster_.Agon({"cancel", "run"}), Exits(0, ""));
  EXPECT_THAT(follower.Wait(), Exits(1, "was cancelled"));
}

TEST_F(ClusterTest, ContinueWaitsForTheClusterAndLeavesAFinishedRunAlone) {
  const Words train = Train("run") + Words{"--continue"};
  Program early(cluster_.Remote(train));
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(early.err(), "waiting for"); }));
  const auto daemons = cluster_.Start();
  EXPECT_THAT(early.Wait(), Exits(0, ""));
  const int stages = Stages("run");
  EXPECT_THAT(cluster_.Agon(train).out, HasSubstr("has finished"));
  EXPECT_EQ(Stages("run"), stages);
}

TEST_F(ClusterTest, AWorkerHandsItsLeasesBackOnSigterm) {
  const auto daemons = cluster_.Start();
  const Words endless = {
      "alphazero.search.simulations=1e5",
      "alphazero.self_play={games: 9000, games_per_task: 9000, parallel_games: 1}"};
  ASSERT_THAT(cluster_.Agon(Train("run", endless) + Words{"--detach"}), Exits(0, ""));
  const auto tasks = [&] {
    return Json::parse(cluster_.Agon({"status", "run", "--json"}).out)["tasks"];
  };
  const auto playing = [](const Json& task) {
    return task["kind"] == "alphazero.self_play" && !task["holders"].empty();
  };
  ASSERT_TRUE(Eventually([&] { return std::ranges::any_of(tasks(), playing); }));
  daemons[3]->process().Signal(SIGTERM);
  EXPECT_THAT(daemons[3]->Wait(), Exits(0, ""));
  for (const Json& task : tasks()) {
    EXPECT_FALSE(playing(task));
    EXPECT_EQ(task["last_error"], "");
  }
  EXPECT_THAT(daemons[1]->err(), testing::ContainsRegex("handed back [1-9]"));
}

TEST_F(ClusterTest, ASecondCoordinatorWithItsOwnAgentsChangesNothing) {
  auto daemons = cluster_.Start();
  const Program second({"agon-coordinator", "--listen=127.0.0.1:0", "--store", cluster_.store()});
  const Words peers = {"--coordinator", second.Address(), "--store", cluster_.store()};
  const Program learner(Words{"agon-learner"} + peers);
  const Program worker(Words{"agon-self-play-worker"} + peers);
  const Words longer = {"alphazero.generations=12"};
  EXPECT_THAT(cluster_.Agon(Train("run", longer)), Exits(0, ""));
  EXPECT_THAT(worker.err(), HasSubstr("took"));
  EXPECT_THAT(cluster_.Agon({"verify", "run"}), Exits(0, ""));
  // The cluster would take over a run that appeared in its folder.
  daemons.clear();
  Output(Train("local", longer));
  EXPECT_EQ(Checkpoints("run"), Checkpoints("local"));
  EXPECT_EQ(Stages("run"), Stages("local"));
  EXPECT_TRUE(Output({"games", "run"}) == Output({"games", "local"}));
}

TEST_F(ClusterTest, ASnapshotOfALiveRunFinishesTheSameOnAnotherCluster) {
  const auto daemons = cluster_.Start();
  // With a constant rate, the end can be chosen once the snapshot is taken.
  const Words endless = {"alphazero={generations: 1e6, training: {decay_fraction: 0}}"};
  ASSERT_THAT(cluster_.Agon(Train("run", endless) + Words{"--detach"}), Exits(0, ""));
  ASSERT_TRUE(WaitForStages("run", 4));
  const TempDir home;
  ASSERT_THAT(cluster_.Agon({"pull", "run", home / "copy"}), Exits(0, ""));
  EXPECT_THAT(Entries(home.path()), ElementsAre(home / "copy"));
  EXPECT_THAT(cluster_.Agon({"pull", "run", home / "copy"}), Exits(2, "not an empty folder"));
  EXPECT_THAT(cluster_.Agon({"pause", "run"}), Exits(0, ""));
  Output({"verify", home / "copy"});

  const TempDir far;
  const Cluster other(far.path());
  std::vector<std::unique_ptr<Program>> others = other.Start();
  others.resize(2);
  ASSERT_THAT(other.Agon({"push", home / "copy"}), Exits(0, ""));
  EXPECT_THAT(other.Agon({"push", home / "copy"}), Exits(2, "exists already"));
  const Words finish = {"resume", "run", "--set",
                        absl::StrCat("alphazero.generations=", Stages("run") + 4)};
  EXPECT_THAT(other.Agon(finish + Words{"--detach"}), Exits(0, ""));
  const Program learner(other.Agent("agon-learner"));
  const Program worker(other.Agent("agon-self-play-worker"));
  EXPECT_THAT(other.Agon(finish), Exits(0, ""));
  EXPECT_THAT(cluster_.Agon(finish), Exits(0, ""));
  EXPECT_EQ(Checkpoints(far / "run"), Checkpoints("run"));
  EXPECT_TRUE(other.Agon({"games", "run"}).out == cluster_.Agon({"games", "run"}).out);
}

}  // namespace
}  // namespace agon
