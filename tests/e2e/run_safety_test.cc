// That a run is not lost, mixed up with another, or open to other users.

#include <unistd.h>

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "tests/e2e/cluster_fixture.h"

namespace agon {
namespace {

class RunSafetyTest : public CliTest {
 protected:
  static bool CanChangeUser() { return geteuid() == 0 && Exists("/usr/bin/setpriv"); }

  // The user keeps the right to read and search, to reach the build. It gives no say in who a
  // socket belongs to.
  static Words AsUser(int user, Words command) {
    command[0] = Path(AGON_PROGRAM_DIR) / command[0];
    return Words{"/usr/bin/setpriv", absl::StrCat("--reuid=", user), "--inh-caps=+dac_read_search",
                 "--ambient-caps=+dac_read_search"} +
           command;
  }
};

TEST_F(RunSafetyTest, OnAClusterAMovedRunsIdTrainsAfreshAndBothStaySound) {
  const Cluster cluster(data_.path());
  {
    const auto daemons = cluster.Start();
    ASSERT_THAT(cluster.Agon(Train("run")), Exits(0, ""));
    ASSERT_OK(Rename(data_ / "run", data_ / "moved"));
    EXPECT_THAT(cluster.Agon(Train("run", {"seed=7"})).out, HasSubstr("seed 7:"));
    daemons[0]->process().Signal(SIGTERM);
    daemons[0]->Wait();
  }
  for (const char* run : {"run", "moved"}) Output({"verify", run});
  EXPECT_NE(Checkpoints("run"), Checkpoints("moved"));
}

TEST_F(RunSafetyTest, ALocalRunThatIsMovedStopsAndGoesOnWhereItIs) {
  Program launcher(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 3));
  ASSERT_OK(Rename(data_ / "run", data_ / "moved"));
  Output(Train("run", {"seed=7"}));
  EXPECT_THAT(launcher.Wait(), Exits(1, "has been moved"));
  Output({"resume", "moved", "--set", absl::StrCat("alphazero.generations=", Stages("moved") + 2)});
  for (const char* run : {"run", "moved"}) Output({"verify", run});
}

TEST_F(RunSafetyTest, ADaemonWithoutATokenServesOnlyItsOwnUser) {
  if (!CanChangeUser()) GTEST_SKIP() << "acting as other users needs root and setpriv";
  constexpr int kOwner = 60001;
  constexpr int kStranger = 60002;
  const Program launcher(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 1));
  const Words remote = {"agon", "--coordinator", ReadFile(data_ / "run/launcher.lock").value()};
  for (const Words& words : {Words{"cancel", "run"},
                             {"rm", "run", "--yes"},
                             {"pull", "run", data_ / "copy"},
                             {"workers"}}) {
    EXPECT_THAT(RunProgram(AsUser(kStranger, remote + words)),
                Exits(1, "only the user who started it"));
  }
  EXPECT_THAT(RunProgram(remote + Words{"pause", "run"}), Exits(0, ""));

  const Program by_hand(
      AsUser(kOwner, {"agon-coordinator", "--listen=127.0.0.1:0", "--store=127.0.0.1:1"}));
  const Words workers = {"agon", "--coordinator", by_hand.Address(), "workers"};
  EXPECT_THAT(RunProgram(AsUser(kOwner, workers)), Exits(0, ""));
  EXPECT_THAT(RunProgram(AsUser(kStranger, workers)), Exits(1, "only the user who started it"));
  EXPECT_THAT(RunProgram(AsUser(kStranger, {"agon", "health", by_hand.Address()})), Exits(0, ""));
}

TEST_F(RunSafetyTest, AFolderThatCannotBeListedIsAnErrorAndNotEmpty) {
  ASSERT_OK(ReplaceFile(data_ / "file", ""));
  create_directory_symlink(data_ / "loop", data_ / "loop");
  for (const char* folder : {"file", "loop"}) {
    const Ended ended = RunProgram({"agon", "--data-dir", data_ / folder, "runs"});
    EXPECT_NE(ended.status, 0);
    EXPECT_THAT(ended.err, HasSubstr(folder));
  }
}

TEST_F(RunSafetyTest, ARunThatMayNotBeReadIsNotCalledFailed) {
  Output(Train("run"));
  Words runs = Command({"runs"});
  if (CanChangeUser()) {
    runs[0] = Path(AGON_PROGRAM_DIR) / runs[0];
    runs = Words{"/usr/bin/setpriv", "--bounding-set=-dac_override,-dac_read_search"} + runs;
  } else if (geteuid() == 0) {
    GTEST_SKIP() << "without setpriv, root can read everything";
  }
  permissions(data_ / "run", std::filesystem::perms::none);
  const Ended ended = RunProgram(runs);
  permissions(data_ / "run", std::filesystem::perms::owner_all);
  EXPECT_THAT(ended, Exits(1, "Permission denied"));
  EXPECT_THAT(ended.out, HasSubstr("unreadable"));
}

TEST_F(RunSafetyTest, ARunWithDamagedGamesIsSalvagedAndTrainsOn) {
  Output(Train("run", {"alphazero.generations=20", "alphazero.training.window_games=1e5"}));
  const std::vector<Path> files = Entries(data_ / "run/store");
  const Path table = std::ranges::max(
      files, {}, [](const Path& file) { return file.extension() == ".sst" ? file_size(file) : 0; });
  std::string bytes = ReadFile(table).value();
  bytes[bytes.size() / 4] ^= 1;
  ASSERT_OK(ReplaceFile(table, bytes));

  EXPECT_THAT(Agon({"pull", "run", data_ / "copy"}), Exits(1, "agon salvage"));
  EXPECT_THAT(Output({"salvage", "run", data_ / "saved"}), HasSubstr("games of seed 42"));
  Output({"resume", "saved", "--set=alphazero.generations=22"});
  Output({"verify", "saved"});
}

TEST_F(RunSafetyTest, ContinueAppliesEachChangeToTheFileOrRefusesItByName) {
  const std::string smoke = ReadFile(SourcePath("configs/smoke/tic_tac_toe.yaml")).value();
  const auto go_on = [&](const std::string& text, const Words& more = {}) {
    EXPECT_OK(ReplaceFile(data_ / "run.yaml", text));
    return Agon(Words{"train", data_ / "run.yaml", "--continue"} + more);
  };
  const auto with_generations = [&](const std::string& count) {
    return absl::StrReplaceAll(smoke, {{"generations: 3", "generations: " + count}});
  };
  EXPECT_THAT(go_on(smoke, {"--set=calculate_conv=false", "--set=seed=5"}).out, HasSubstr("3/3"));
  EXPECT_THAT(go_on(with_generations("4")).out, HasSubstr("4/4"));
  Output({"resume", "run", "--set=alphazero.generations=5"});
  EXPECT_THAT(go_on(with_generations("4")).out, HasSubstr("5/5"));

  EXPECT_THAT(go_on(with_generations("4") + "max_disk_mb: 900\n"), Exits(2, "max_disk_mb"));
  EXPECT_THAT(go_on(ReadFile(SourcePath("configs/tic_tac_toe.yaml")).value()),
              Exits(2, "alphazero.network."));
  EXPECT_THAT(go_on("temporal: {game: coins}"), Exits(2, "the method"));
}

TEST_F(RunSafetyTest, AnExtensionThatDoesNotFinishLeavesNoResultToBeTakenForItsOwn) {
  Output(Train("run"));
  const std::string result = ReadFile(data_ / "run/result.json").value();
  Program launcher(Command({"resume", "run", "--set=alphazero.generations=1e6"}));
  ASSERT_TRUE(WaitForStages("run", Stages("run") + 1));
  Output({"cancel", "run"});
  launcher.Wait();
  EXPECT_FALSE(Exists(data_ / "run/result.json"));
  EXPECT_EQ(ReadFile(data_ / "run/previous_result.json").value(), result);
  Output({"verify", "run"});
}

TEST_F(RunSafetyTest, OfTwoDetachedResumesOnlyOneSucceeds) {
  {
    const Program launcher(Command(TrainForever("run")));
    ASSERT_TRUE(WaitForStages("run", 1));
  }
  const absl::Cleanup stop = [&] {
    Output({"cancel", "run"});
    EXPECT_TRUE(Eventually([&] { return Agon({"rm", "run", "--yes"}).status == 0; }));
  };
  Program first(Command({"resume", "run", "--detach"}));
  Program second(Command({"resume", "run", "--detach"}));
  EXPECT_THAT((std::vector{first.Wait(), second.Wait()}),
              testing::UnorderedElementsAre(Exits(0, "in the background"), Exits(1, "in use")));
}

}  // namespace
}  // namespace agon
