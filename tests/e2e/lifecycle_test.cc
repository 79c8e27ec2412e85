// Starting, stopping, changing and removing local runs.

#include <csignal>

#include "devices/nvidia_driver.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using LifecycleTest = CliTest;

TEST_F(LifecycleTest, EveryShippedConfigRunsAtASmallBudget) {
  const std::map<std::string, std::string> budgets = {
      {"alphazero",
       "{generations: 2, network: {blocks: 1}, search: {initial_simulations: 8, simulations: 8}, "
       "self_play: {games: 8}, evaluation: {games: 24, opponent_games: 2, simulations: 8}}"},
      {"coevolution",
       "{k_per_block: 1, generation_pairs: 1, best_response_generations: 1, "
       "prey: {population: 2, learn_episodes: 1, episodes: 1}, probe: {episodes: 1}}"},
      {"temporal", "{total_timesteps: 1, satisfaction: {episodes: 4}}"}};
  int configs = 0;
  for (const char* folder : {"configs", "configs/smoke"}) {
    for (const Path& config : Entries(SourcePath(folder))) {
      if (config.extension() != ".yaml") continue;
      const Json resolved = Json::parse(Output({"check", config, "--json"}));
      for (const auto& [method, budget] : budgets) {
        if (!resolved.contains(method)) continue;
        Output({"train", config, "--set", "num_runs=1", "--set", "device=cpu", "--set",
                "nashconv={max_exact_states: 2000, episodes: 4}", "--set",
                absl::StrCat(method, "=", budget)});
      }
      if (resolved.contains("equilibrium")) {
        const bool uses_cfr = resolved["equilibrium"]["algorithm"] == "cfr";
        Output({"train", config, "--set", "nashconv.every=null", "--set",
                uses_cfr ? "equilibrium.cfr.iterations=2" : "equilibrium.ppo.total_timesteps=1"});
      }
      ++configs;
    }
  }
  const Json runs = Json::parse(Output({"runs", "--json"}));
  ASSERT_THAT(runs, SizeIs(configs));
  EXPECT_EQ(runs[1]["run_id"], runs[0]["run_id"].get<std::string>() + "-2");
  for (const Json& run : runs) {
    EXPECT_EQ(run["state"], "finished");
    EXPECT_THAT(run["method"],
                testing::AnyOf("alphazero", "coevolution", "equilibrium", "temporal"));
    Output({"verify", run["run_id"]});
  }
}

TEST_F(LifecycleTest, AFinishedRunLeavesItsViewsAndNoStrayArtifact) {
  Output(Train("run", {"checkpoint_every=0"}));
  EXPECT_THAT(Checkpoints("run"),
              ElementsAre(testing::Key("best.safetensors"), testing::Key("latest.safetensors"),
                          testing::Key("previous.safetensors")));
  EXPECT_LE(Entries(data_ / "run/artifacts").size(), 3);
  const Json result = Json::parse(ReadFile(data_ / "run/result.json").value());
  EXPECT_EQ(result["trials"][0]["latest"]["hash"], Checkpoints("run")["latest.safetensors"]);
  EXPECT_THAT(Output({"check", data_ / "run/config.yaml"}),
              AllOf(HasSubstr("device: c"), HasSubstr("learner_threads: ")));
}

TEST_F(LifecycleTest, CtrlCStopsEveryDaemonAndPrintsTheCommandThatResumes) {
  Program launcher(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 2));
  EXPECT_EQ(Status("run")["state"], "running");
  EXPECT_THAT(Json::parse(Output({"workers", "--json"})), SizeIs(2));
  EXPECT_THAT(Output({"status", "run", "--tasks"}), HasSubstr("ATTEMPTS"));
  Output({"verify", "run"});
  Output({"analyze", "run:latest"}, "44\n");
  EXPECT_THAT(Agon({"resume", "run"}), Exits(1, "in use by another agon process"));
  EXPECT_THAT(Agon({"rm", "run", "--yes"}), Exits(1, "in use by another agon process"));

  const auto daemons = ChildrenOf(launcher.process().pid());
  EXPECT_THAT(daemons, SizeIs(4));
  launcher.process().Signal(SIGINT);
  EXPECT_THAT(launcher.Wait(), Exits(130, "agon resume " + (data_ / "run").string()));
  for (const auto& [name, pid] : daemons) EXPECT_FALSE(IsAlive(pid)) << name;
  const Json status = Status(data_ / "run");
  EXPECT_EQ(status["state"], "stopped");
  Output({"resume", data_ / "run", "--set",
          absl::StrCat("alphazero.generations=", status["done"].get<int>() + 2)});
}

TEST_F(LifecycleTest, ALiveRunCanBePausedResumedAndCancelled) {
  Program launcher(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 2));
  Output({"pause", "run"});
  EXPECT_EQ(Status("run")["state"], "paused");
  EXPECT_THAT(Agon({"resume", "run", "--set", "device=cuda:99"}), Exits(2, "no device"));
  const int stages = Stages("run");
  Program follower(Command({"resume", "run", "--set", "alphazero.self_play.games=20"}));
  ASSERT_TRUE(WaitForStages("run", stages + 2));
  Output({"cancel", "run"});
  EXPECT_THAT(launcher.Wait(), Exits(1, "was cancelled"));
  EXPECT_THAT(follower.Wait(), Exits(1, "was cancelled"));
  EXPECT_THAT(Agon({"resume", "run"}), Exits(1, "is cancelled"));
  Output({"verify", "run"});
}

TEST_F(LifecycleTest, ADetachedRunFinishesByItself) {
  Words train = Train("run");
  train.emplace_back("--detach");
  EXPECT_EQ(Output(train), "run\n");
  EXPECT_TRUE(Eventually([&] { return Status("run")["state"] == "finished"; }));
  EXPECT_TRUE(Eventually([&] { return Agon({"rm", "run", "--yes"}).status == 0; }));
}

TEST_F(LifecycleTest, ResumeAppliesOrRefusesEachKeyByName) {
  Output(Train("run"));
  const std::string config = ReadFile(data_ / "run/config.yaml").value();
  for (const auto& [change, message] : {
           std::pair("seed=1", "seed cannot change"),
           {"alphazero.network.blocks=2", "alphazero.network.blocks cannot change"},
           {"alphazero.generations=1", "alphazero.generations cannot go below the 3"},
           {"alphazero.search.simulations=5", "alphazero.search.simulations would have no effect"},
           {"generations=9", "unknown key \"generations\""},
       }) {
    EXPECT_THAT(Agon({"resume", "run", "--set", change}), Exits(2, message));
  }
  ASSERT_OK(ReplaceFile(data_ / "run/config.yaml", "seed: 1"));
  EXPECT_THAT(Agon({"resume", "run"}), Exits(0, "edits to it have no effect"));
  EXPECT_EQ(ReadFile(data_ / "run/config.yaml.edited").value(), "seed: 1");
  EXPECT_EQ(ReadFile(data_ / "run/config.yaml").value(), config);

  Output({"resume", "run", "--set", "alphazero.generations=4", "--set",
          "alphazero.self_play.games=5"});
  EXPECT_THAT(JsonLines(Output({"games", "run", "--generation", "4"})), SizeIs(5));
}

TEST_F(LifecycleTest, PruneAndRemoveAskFirst) {
  // The window is 32 games and a quarter of all 96.
  Output(Train("run", {"alphazero.training.window_growth=0.25"}));
  EXPECT_THAT(Agon({"prune", "run"}), Exits(1, "nothing was deleted"));
  EXPECT_THAT(Agon({"rm", "run"}, "no\n"), Exits(1, "nothing was deleted"));
  EXPECT_THAT(JsonLines(Output({"games", "run"})), SizeIs(96));
  EXPECT_EQ(Output({"prune", "run"}, "y\n"), "pruned 40 games\n");
  EXPECT_EQ(Json::parse(Output({"verify", "run", "--json"}))["pruned_games"], 40);
  Output({"resume", "run", "--set", "alphazero.generations=4", "--set",
          "alphazero.training.window_games=999"});
  std::filesystem::create_directory_symlink(data_ / "run", data_ / "link");
  EXPECT_THAT(Agon({"rm", "link", "--yes"}), Exits(1, "is a link"));
  Output({"rm", "run", "--yes"});
  EXPECT_FALSE(Exists(data_ / "run"));
}

TEST_F(LifecycleTest, ANewRunCanStartFromACheckpoint) {
  Output(Train("first"));
  const auto from_first = [](const Words& overrides) {
    Words words = Train("second", overrides);
    words.insert(words.end(), {"--init-from", "first:latest"});
    return words;
  };
  EXPECT_THAT(Agon(from_first({"alphazero.network.blocks=2"})),
              Exits(2, "its network is {blocks: 1"));
  EXPECT_THAT(Agon(from_first({"alphazero.game=tic_tac_toe"})), Exits(2, "it plays connect_four"));
  Output(from_first({}));
  EXPECT_EQ(Output({"analyze", "second:0", "--fp32", "--json"}, "443\n"),
            Output({"analyze", "first:latest", "--fp32", "--json"}, "443\n"));
}

TEST_F(LifecycleTest, ABadCallCreatesAndChangesNothing) {
  for (const std::string& id :
       Words{"", "..", "../x", ".x", "a b", "a:b", "\xff", std::string(65, 'x')}) {
    EXPECT_THAT(Agon(Train(id)), Exits(2, "run id")) << id;
    EXPECT_THAT(Agon({"rm", id, "--yes"}), Exits(2, "run id")) << id;
  }
  EXPECT_THAT(Agon({"train", data_ / "none.yaml"}), Exits(2, "none.yaml: No such file"));
  EXPECT_THAT(Agon({"train", data_.path()}), Exits(2, "Is a directory"));
  EXPECT_THAT(Agon({"train", "/dev/zero"}), Exits(2, "larger than the limit"));
  EXPECT_THAT(Agon(Train("run", {"seed=x"})), Exits(2, "seed must be"));
  EXPECT_THAT(Agon({"train", SourcePath("configs/tic_tac_toe.yaml"), "--init-from", ""}),
              Exits(2, "is not a run id"));
  EXPECT_THAT(Agon({"trian"}), Exits(2, "trian"));
  EXPECT_THAT(Agon({"status", "run"}), Exits(1, "there is no run run"));
  EXPECT_THAT(Entries(data_.path()), IsEmpty());

  Output(Train("run"));
  const auto checkpoints = Checkpoints("run");
  EXPECT_THAT(Agon(Train("run", {"seed=1"})), Exits(2, "exists already"));
  EXPECT_EQ(Checkpoints("run"), checkpoints);
}

TEST_F(LifecycleTest, AnAbsentGpuFailsAtTheStart) {
  EXPECT_THAT(Agon(Train("run", {"device=cuda:99"})), Exits(2, "no device \"cuda:99\""));
  EXPECT_FALSE(Exists(data_ / "run"));
}

TEST_F(LifecycleTest, ADamagedModelIsNamedAndNothingIsDeleted) {
  Output(Train("run"));
  const Path artifact = data_ / "run/artifacts" / Checkpoints("run")["latest.safetensors"];
  const std::string sound = ReadFile(artifact).value();
  ASSERT_OK(ReplaceFile(artifact, sound.substr(0, 1000)));
  const std::string damaged = artifact.string() + " is damaged";
  EXPECT_THAT(Agon({"verify", "run"}), Exits(1, damaged));
  EXPECT_THAT(Agon({"resume", "run", "--set", "alphazero.generations=4"}), Exits(1, damaged));
  EXPECT_EQ(Status("run")["state"], "finished");
  ASSERT_OK(ReplaceFile(artifact, ReadFile(data_ / "run/checkpoints/latest.safetensors").value()));
  Output({"resume", "run", "--set", "alphazero.generations=4"});
}

TEST_F(LifecycleTest, AMissingModelIsRestoredFromItsLinkOrElseFailsTheRunByName) {
  Output(Train("run"));
  const auto artifact = [&] {
    return data_ / "run/artifacts" / Checkpoints("run")["latest.safetensors"];
  };
  ASSERT_OK(RemoveAll(artifact()));
  Output({"resume", "run", "--set", "alphazero.generations=5"});

  const Path lost = artifact();
  for (const Path& path : {lost, data_ / "run/checkpoints"}) ASSERT_OK(RemoveAll(path));
  EXPECT_THAT(Agon({"resume", "run", "--set", "alphazero.generations=6"}), Exits(1, lost.string()));
}

TEST_F(LifecycleTest, ThePrecisionKeyChangesTrainingAndIsBf16OnlyWhereTheCpuHasIt) {
  for (const std::string precision : {"auto", "fp32", "bf16"}) {
    Output(Train(precision, {"device=cpu", "alphazero.training.precision=" + precision}));
  }
  const bool native = absl::StrContains(ReadFile("/proc/cpuinfo").value(), "avx512_bf16");
  EXPECT_EQ(Checkpoints("auto"), Checkpoints(native ? "bf16" : "fp32"));
  EXPECT_EQ(Checkpoints("bf16") != Checkpoints("fp32"), native);
}

TEST_F(LifecycleTest, EachMethodThatCanRunsOnAGpu) {
  if (absl::IsNotFound(QueryNvidiaDriver().status())) GTEST_SKIP() << "there is no GPU";
  for (const char* config : {"connect_four", "stag_hunt"}) {
    Output(Train(config, {"device=cuda"}, config));
    Output({"verify", config});
  }
}

}  // namespace
}  // namespace agon
