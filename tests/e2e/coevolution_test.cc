#include <set>

#include "base/sha256.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class CoevolutionCliTest : public CliTest {
 protected:
  Json Read(const std::string& path) const { return Json::parse(ReadFile(data_ / path).value()); }
};

TEST_F(CoevolutionCliTest, SourceRunsBecomeABundleThatTravelsWithTheRun) {
  Output(Train("source",
               {"num_runs=3", "coevolution.predator=null", "coevolution.matrix_episodes=null",
                "coevolution.predator.brain=heuristic"},
               "coevolution"));
  const TempDir elsewhere;
  const std::string bundle = elsewhere / "bundle";
  EXPECT_THAT(Agon({"bundle", "source", "--out", bundle, "--held-out=3"}), Exits(2, "from 0 to 2"));
  EXPECT_THAT(Agon({"bundle", "source", "source", "--out", bundle}), Exits(2, "same weights"));
  EXPECT_THAT(Output({"bundle", "source", "--out", bundle}), HasSubstr("held_out"));
  const Json entries = Json::parse(ReadFile(Path(bundle) / "manifest.json").value())["entries"];
  EXPECT_EQ(entries[1]["fitness"],
            Read("source/seed-43/champion_history.json")["champions"][0]["fitness"]);

  const std::string keys = "coevolution={probe: {predator: true}, bundle: " + bundle + "}";
  EXPECT_THAT(Agon(Train("warm", {keys, "num_runs=3"}, "coevolution")), Exits(2, "has only 2"));
  EXPECT_FALSE(Exists(data_ / "warm"));
  EXPECT_THAT(Output(Train("warm", {keys, "num_runs=2"}, "coevolution")),
              AllOf(HasSubstr("held-out prey success"), HasSubstr("cross-play delta")));
  EXPECT_EQ(Checkpoints("warm")["seed-43/prey/start.safetensors"],
            entries[1]["sha256"].get<std::string>());

  ASSERT_OK(RemoveAll(bundle));
  EXPECT_THAT(Output({"resume", "warm", "--set", "coevolution.generation_pairs=2"}),
              HasSubstr("verdict INCONCLUSIVE"));
  EXPECT_THAT(ReadFile(data_ / "warm/seed-42/probes.csv").value(), HasSubstr("\n4,predator,0,"));
  EXPECT_THAT(Output({"results", "warm", "--format=csv"}), HasSubstr("arms_race"));
  Output({"verify", "warm"});
}

TEST_F(CoevolutionCliTest, CollectionSparesEveryChampionAndALossIsReportedWholeBeforeAnyWork) {
  Output(Train("run",
               {"checkpoint_every=0", "coevolution={generation_pairs: 3, hall_of_fame: {size: 1}}"},
               "coevolution"));
  const Json champions = Read("run/champion_history.json")["champions"];
  ASSERT_THAT(champions, SizeIs(6));
  for (const Json& champion : champions) {
    for (const std::string hash : {champion["learned"], champion["search_vector"]}) {
      EXPECT_EQ(Sha256::Of(ReadFile(data_ / "run/artifacts" / hash).value_or("")), hash);
    }
  }
  // Of the 72 files that candidates made, and the 30 others.
  EXPECT_LT(Entries(data_ / "run/artifacts").size(), 40);

  std::set<std::string> linked = {
      Sha256::Of(ReadFile(data_ / "run/champion_history.json").value())};
  for (const auto& [name, hash] : Checkpoints("run")) linked.insert(hash);
  Words lost;
  for (const Path& artifact : Entries(data_ / "run/artifacts")) {
    if (linked.contains(artifact.filename())) continue;
    ASSERT_OK(lost.size() % 2 == 0 ? RemoveAll(artifact) : ReplaceFile(artifact, "torn"));
    lost.push_back(artifact.filename());
  }
  // An old champion, which only its link keeps.
  lost.push_back(champions[2]["learned"]);
  ASSERT_OK(RemoveAll(data_ / "run/artifacts" / lost.back()));
  ASSERT_OK(RemoveAll(data_ / "run/checkpoints/prey/block-2.safetensors"));
  const int stages = Stages("run");
  const Ended ended = Agon({"resume", "run", "--set", "coevolution.generation_pairs=4"});
  ASSERT_GT(lost.size(), 4);
  for (const std::string& hash : lost) EXPECT_THAT(ended, Exits(1, hash));
  EXPECT_EQ(Stages("run"), stages);
}

TEST_F(CoevolutionCliTest, AMixtureOfAGameFileIsMeasuredExportedAndPlayedAfterTheFileIsGone) {
  const TempDir folder;
  const std::string game = folder / "rps.nfg";
  const std::string rules =
      R"(NFG 1 R "Biased" { "A" "B" } { 3 3 } 0 0 1 -1 -2 2 -1 1 0 0 1 -1 2 -2 -1 1 0 0)";
  ASSERT_OK(ReplaceFile(game, rules));
  ASSERT_OK(ReplaceFile(folder / "psro.yaml", R"(
coevolution:
  game: rps.nfg
  generation_pairs: 8
  hall_of_fame: {draw: nash, share: 1, panel_episodes: 1000}
  prey: {learn_episodes: 300, learning_rate: 0.02, least_learning_rate: 0.02}
  predator: {learn_episodes: 300, learning_rate: 0.02, least_learning_rate: 0.02}
  ppo: {rollout_steps: 100})"));
  Output({"train", folder / "psro.yaml"});
  ASSERT_OK(RemoveAll(game));
  const auto measure = [&](const std::string& policy) {
    return Json::parse(Output({"nashconv", "psro", "--policy", policy, "--json"}));
  };
  const Json of_mixture = measure("psro:mixture");
  EXPECT_EQ(of_mixture["mode"], "exact");
  EXPECT_LT(of_mixture["nashconv"], measure("psro")["nashconv"]);
  EXPECT_LT(of_mixture["nashconv"], measure("uniform")["nashconv"]);

  const std::string file = folder / "mixture.safetensors";
  Output({"export", "psro:mixture", file});
  EXPECT_EQ(measure(file)["nashconv"], of_mixture["nashconv"]);
  ASSERT_OK(ReplaceFile(game, rules));
  EXPECT_THAT(Output({"match", file, "psro", "--game", game, "--games=20"}),
              HasSubstr("against psro"));
  Output({"verify", "psro"});

  const Words again = {"train", folder / "psro.yaml", "--run-id=again", "--init-from"};
  EXPECT_THAT(Agon(again + Words{file}), Exits(2, "is a mixture, which cannot evolve"));
  ASSERT_OK(ReplaceFile(game, R"(NFG 1 R "Other" { "A" "B" } { 1 1 } 1 -1)"));
  EXPECT_THAT(Agon(again + Words{"psro"}), Exits(2, "psro: it plays"));
}

TEST_F(CoevolutionCliTest, AWorldsChampionsMeetOtherMethodsModelsAndItsGamesReplay) {
  Output({"train", "coevolution_pursuit", "--run-id=pursuit",
          "--set=coevolution.generation_pairs=1", "--set=coevolution.prey.learn_episodes=50",
          "--set=coevolution.predator.learn_episodes=50"});
  Output(Train("ippo", {}, "classic_2"));
  EXPECT_EQ(
      Json::parse(Output({"nashconv", "classic_2", "--policy=pursuit", "--json"}))["nashconv"],
      Read("pursuit/result.json")["best_nash_runs"][0]["nashconv"]);
  EXPECT_THAT(Agon({"nashconv", "capture_2", "--policy=pursuit"}), Exits(2, "it plays classic_2"));
  Output({"match", "pursuit", "ippo", "--games=10"});
  EXPECT_THAT(JsonLines(Output({"games", "pursuit"})), SizeIs(8));
  EXPECT_THAT(Agon({"bundle", "pursuit", "--out", data_ / "bundle"}),
              Exits(2, "predator/prey world"));
  Output({"verify", "pursuit"});
  EXPECT_THAT(Agon({"match", "pursuit:mixture", "random"}), Exits(1, "needs coevolution.hall"));
  EXPECT_THAT(Agon({"resume", "pursuit", "--set", "coevolution.generation_pairs=2"}),
              Exits(0, "the added blocks learn at the least rate"));
}

TEST_F(CoevolutionCliTest, ChampionsCanBeMeasuredAndStartedFrom) {
  const std::string config = SourcePath("configs/smoke/coevolution.yaml");
  const auto measure = [&](const std::string& policy) {
    return Agon(
        {"nashconv", config, "--policy", policy, "--json", "--set", "nashconv.episodes=20"});
  };
  const Json uniform = Json::parse(measure("uniform").out);
  EXPECT_EQ(uniform["mode"], "sampled");
  EXPECT_GT(uniform["gains"][0], 0.1);

  Output(Train("run", {"calculate_conv=true", "nashconv.episodes=20"}, "coevolution"));
  EXPECT_EQ(Json::parse(measure("run").out)["values"],
            Read("run/result.json")["nash_runs"][0]["values"]);
  EXPECT_THAT(measure("run:prey"), Exits(1, "holds no predator"));

  Words train = Train("next", {}, "coevolution");
  train.insert(train.end(), {"--init-from", "run:predator:latest"});
  Output(train);
  EXPECT_EQ(Checkpoints("next")["predator/start.safetensors"],
            Checkpoints("run")["predator/latest.safetensors"]);
  EXPECT_THAT(JsonLines(Output({"games", "next"})), SizeIs(8));
}

}  // namespace
}  // namespace agon
