// Plug-ins and installations, as a user outside the checkout meets them.

#include "agon/plugin.h"

#include "tests/e2e/cluster_fixture.h"

namespace agon {
namespace {

using testing::HasSubstr;

constexpr const char* kBuiltAgon = AGON_PROGRAM_DIR "/agon";

class PluginTest : public CliTest {
 protected:
  // Runs `command` in a folder of its own, and expects success.
  std::string InWorkshop(const Words& command, const std::string& input = "") const {
    const Ended ended = RunProgram(Words{"/usr/bin/env", "-C", workshop_.path()} + command, input);
    EXPECT_THAT(ended, Exits(0, "")) << testing::PrintToString(command);
    return ended.out;
  }

  Ended With(const std::string& plugin, const Words& words, const std::string& input = "") const {
    return Agon(words + Words{"--plugin-dir", PluginFolder(plugin)}, input);
  }

  Json Kalah(const std::string& moves, const std::string& spec = "kalah") const {
    return Json::parse(With("kalah", {"rules", spec, "replay"}, moves + "\n").out);
  }

  TempDir workshop_;
};

TEST_F(PluginTest, KalahIsBuiltAgainstAnInstallationAndLearnsToBeatRandomPlay) {
  InWorkshop({AGON_CMAKE, "--install", Path(AGON_PROGRAM_DIR).parent_path(), "--prefix",
              workshop_ / "first"});
  ASSERT_OK(Rename(workshop_ / "first", workshop_ / "moved"));
  const std::string agon = workshop_ / "moved/bin/agon";
  for (const std::string example : {"kalah", "player"}) {
    InWorkshop({"cp", "-r", "moved/share/agon/examples/" + example, "."});
    InWorkshop({agon, "build", example});
    EXPECT_THAT(ReadFile(workshop_ / example / "build/build.ninja").value(),
                Not(HasSubstr(AGON_SOURCE_DIR "/")));
  }
  const Words with_kalah = {"AGON_PLUGIN_DIR=kalah/build", agon};
  EXPECT_THAT(InWorkshop(with_kalah + Words{"rules", "kalah", "check"}), HasSubstr("conforms"));
  InWorkshop(with_kalah + Words{"train", "kalah/kalah.yaml"});
  const Json match =
      Json::parse(InWorkshop(with_kalah + Words{"match", "kalah", "random", "--json"}));
  EXPECT_GE(match["wins"], 190) << "of 200";
  // Search alone beats random play, so the network must also show that it has learned.
  const Json bare = Json::parse(
      InWorkshop(with_kalah + Words{"match", "kalah", "random", "--simulations=0", "--json"}));
  EXPECT_GE(bare["score"], 0.7);

  InWorkshop(with_kalah + Words{"export", "kalah", "kalah.safetensors"});
  const Json answer =
      Json::parse(InWorkshop(with_kalah + Words{"analyze", "kalah", "--json"}, "c f\n"));
  EXPECT_THAT(InWorkshop({"player/build/best_move", "kalah.safetensors", "c f", "kalah/build"}),
              HasSubstr("move " + answer["move"].get<std::string>() + ","));
  EXPECT_THAT(InWorkshop({agon, "check", "coevolution_screen"}),
              HasSubstr("moved/share/agon/configs/bundles/prey"));
}

TEST_F(PluginTest, KalahHasExtraTurnsCapturesAndAFinalSweep) {
  EXPECT_EQ(Kalah("c")["mover"], 0);
  EXPECT_EQ(Kalah("c")["scores"], Json({1, 0}));
  EXPECT_EQ(Kalah("c f")["mover"], 1);
  // The last seed of the first player's a falls in the empty e, opposite six seeds.
  EXPECT_EQ(Kalah("e a a")["scores"], Json({8, 0}));
  std::string moves;
  Json position = Kalah(moves, "kalah(seeds=2)");
  while (position["terminal"] == false) {
    moves += position["legal_moves"].back().get<std::string>();
    position = Kalah(moves, "kalah(seeds=2)");
  }
  EXPECT_EQ(position["scores"][0].get<int>() + position["scores"][1].get<int>(), 24);
  EXPECT_THAT(With("kalah", {"rules", "kalah(seed=2)", "check"}), Exits(2, "mean \"seeds\""));
}

TEST_F(PluginTest, ANewGameOfEachKindBuildsConformsAndTrains) {
  for (const auto& [name, flags] :
       {std::pair<std::string, Words>("test", {}), {"null", {"--world"}}}) {
    const Words agon = {"AGON_PLUGIN_DIR=" + name + "/build", kBuiltAgon};
    InWorkshop(agon + Words{"new-game", name} + flags);
    InWorkshop(agon + Words{"build", name});
    EXPECT_THAT(InWorkshop(agon + Words{"rules", name, "check"}), HasSubstr("conforms"));
    InWorkshop(agon + Words{"train", absl::StrCat(name, "/", name, ".yaml")});
    EXPECT_THAT(InWorkshop(agon + Words{"verify", name}), HasSubstr("is sound"));
    EXPECT_THAT(RunProgram({"/usr/bin/env", "-C", workshop_.path(), kBuiltAgon, "new-game", name}),
                Exits(2, "exists already"));
  }
  for (const char* name : {"", "../x", "Chess", "9", "go", "coins"}) {
    EXPECT_THAT(Agon({"new-game", name}), Exits(2, "game")) << name;
  }
}

TEST_F(PluginTest, AProjectsFolderInPlaceOfItsBuildIsPointedOut) {
  EXPECT_THAT(Agon({"rules", "kalah", "check", "--plugin-dir", SourcePath("examples/kalah")}),
              Exits(2, "its folder is " + SourcePath("examples/kalah/build").string()));
}

TEST_F(PluginTest, APluginThatCannotBeUsedIsRefusedByName) {
  EXPECT_THAT(With("future", {"runs"}),
              Exits(2, absl::StrCat("future.so: it was built for interface version ",
                                    kPluginInterface + 1)));
  for (const char* daemon : {"agon-coordinator", "agon-learner", "agon-self-play-worker"}) {
    EXPECT_THAT(
        RunProgram({daemon, "--listen=127.0.0.1:0", "--plugin-dir", PluginFolder("future")}),
        Exits(2, absl::StrCat("future.so: it was built for interface version ",
                              kPluginInterface + 1)));
  }
  EXPECT_THAT(With("absent", {"runs"}), Exits(2, "no folder of plug-ins"));
  EXPECT_THAT(With("faulty", {"rules", "unmade", "check"}), Exits(1, "faulty.so: no such luck"));
  const Words load = {"runs", "--plugin-dir", workshop_.path()};
  for (const char* name : {"a.so", "b.so"})
    copy(PluginFolder("kalah") / "kalah.so", workshop_ / name);
  EXPECT_THAT(Agon(load), Exits(2, "b.so: there is a game called kalah already"));
  ASSERT_OK(ReplaceFile(workshop_ / "b.so", "junk"));
  EXPECT_THAT(Agon(load), Exits(2, "cannot load the plug-in " + (workshop_ / "b.so").string()));
}

TEST_F(PluginTest, AConfigCannotNameCodeToLoad) {
  const std::string plugin = PluginFolder("kalah") / "kalah.so";
  EXPECT_THAT(Agon({"check", "tic_tac_toe", "--set", "alphazero.game=" + plugin}),
              Exits(2, "unknown game"));
  EXPECT_THAT(Agon({"check", "tic_tac_toe", "--set", "plugin_dir=" + plugin}),
              Exits(2, "unknown key"));
}

TEST_F(PluginTest, APluginThatThrowsFailsItsRunAndNotTheDaemon) {
  const Words plugin = {"--plugin-dir", PluginFolder("faulty")};
  const Cluster cluster(data_.path());
  const Program store(cluster.Store());
  for (const std::string thrower : {"agon-self-play-worker", "agon-learner"}) {
    std::vector<std::unique_ptr<Program>> daemons;
    for (Words command : {cluster.Coordinator(), cluster.Agent("agon-self-play-worker"),
                          cluster.Agent("agon-learner")}) {
      command[0] = Path(AGON_PROGRAM_DIR) / command[0];
      command = Words{"/usr/bin/env", "AGON_TEST_THROW_IN=" + thrower} + command + plugin;
      daemons.emplace_back(std::make_unique<Program>(command))->Address();
    }
    for (const Words& train :
         {Train("board-" + thrower, {"alphazero.game=faulty_board", "tasks.max_failures=1",
                                     "alphazero.self_play.max_opening_moves=0",
                                     "alphazero.evaluation.opening_moves=1"}),
          Train("world-" + thrower, {"temporal.game=faulty_world", "tasks.max_failures=1"},
                "stag_hunt")}) {
      const Ended ended = cluster.Agon(train + plugin);
      EXPECT_NE(ended.status, 0) << train[3];
      EXPECT_THAT(ended.err, HasSubstr("the plug-in gave up")) << train[3];
    }
    EXPECT_THAT(cluster.Agon(Train("sound-" + thrower, {}, "stag_hunt")), Exits(0, ""));
    for (const auto& daemon : daemons) EXPECT_TRUE(daemon->running()) << thrower;
  }
}

}  // namespace
}  // namespace agon
