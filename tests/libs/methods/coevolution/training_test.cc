#include <set>

#include "nn/safetensors.h"
#include "tests/support/training_fixture.h"

namespace agon {
namespace {

using CoevolutionTest = TrainingTest;

// A crowded world, in which everything that can happen does.
v1::Config SmallCampaign(const std::string& keys, Words overrides = {}) {
  overrides.insert(overrides.begin(), "coevolution={" + keys + "}");
  return ParseConfig(R"(
      nashconv: {episodes: 10}
      coevolution:
        {k_per_block: 2, generation_pairs: 1, matrix_episodes: 4, best_response_generations: 2,
         prey: {brain: mlp, population: 4, learn_episodes: 6, episodes: 4, warmup_episodes: 3},
         predator: {population: 4, learn_episodes: 3, episodes: 2, prey_per_episode: 3,
                    pretrain_agreement: 0.5},
         ppo: {chunk_steps: 4}, probe: {every: 2, episodes: 1, predator: false},
         world: {size: 6, max_steps: 30, foods_to_win: 5, food_spacing: 1, food_distance: 1,
                 satiety: 8, satiety_per_food: 4, predator_distance: 2, detection_radius: 3}})",
                     overrides)
      .value();
}

// A change, and what else the run needs for it to matter.
struct Variant {
  std::string key;
  std::string value;
  std::string setting;
};

std::vector<Variant> Variants() {
  const std::string bundle =
      "bundle: " + SourcePath("configs/bundles/prey").string() + ", prey: {brain: recurrent}";
  const std::string probed = bundle + ", probe: {predator: true}";
  const std::string longer = "generation_pairs: 2";
  const std::string full_hall = longer + ", hall_of_fame: {size: 1}";
  std::vector<Variant> variants = {
      {"game", "pig(target=10)", "game: kuhn_poker"},
      {"controls", "true"},
      {"k_per_block", "1"},
      {"generation_pairs", "2"},
      {"bundle", "null", bundle},
      {"frozen_side", "prey"},
      {"persist_cma_across_kblocks", "true", longer},
      {"tie_episodes", "7", "prey: {fitness: success_rate, episodes: 1}"},
      {"matrix_episodes", "5", longer},
      {"best_response_generations", "1"},
      {"prey.brain", "recurrent"},
      {"prey.fitness", "survival_rate"},
      {"predator.brain", "recurrent"},
      {"predator.start", "cold_start", "predator: {pretrain_agreement: 0.9}"},
      {"predator.pretrain_agreement", "0.9"},
      {"predator.pretrain_max_batches", "75", "predator: {pretrain_agreement: 0.99}"},
      {"predator.cold_sigma", "1", "predator: {start: cold_start, pretrain_agreement: 0.9}"},
      {"predator.prey_per_episode", "2"},
      {"hall_of_fame.size", "2", full_hall},
      {"hall_of_fame.share", "0.9"},
      {"hall_of_fame.draw", "nash"},
      {"ppo.whole_episodes", "true"},
      {"world.widest_damage_radius", "2"},
      {"hall_of_fame.panel_episodes", "7", full_hall},
      {"probe.every", "3", longer},
      {"probe.episodes", "9", bundle},
      {"probe.predator", "false", probed},
      {"probe.held_out", "2", probed}};
  const auto add = [&](const std::string& section, const Words& keys, const std::string& value) {
    for (const std::string& key : keys) variants.push_back({JoinKey(section, key), value});
  };
  for (const std::string side : {"prey", "predator"}) {
    add(side, {"population", "learn_episodes", "episodes"}, "5");
    add(side, {"sigma", "learning_rate", "entropy_weight"}, "0.01");
    add(side, {"elite_count", "minibatches"}, "3");
    add(side, {"inheritance"}, "false");
  }
  add("prey", {"least_learning_rate", "final_entropy_weight"}, "0.001");
  add("prey", {"warmup_episodes", "decay_episodes", "entropy_episodes"}, "5");
  const std::string scheduled =
      "predator: {least_learning_rate: 0, decay_episodes: 9, final_entropy_weight: 0, "
      "entropy_episodes: 9}";
  for (const std::string key :
       {"least_learning_rate", "decay_episodes", "final_entropy_weight", "entropy_episodes"}) {
    variants.push_back({"predator." + key, "1", scheduled});
  }
  add("ppo", {"gamma", "gae_lambda", "clip", "value_weight", "max_gradient_norm"}, "0.001");
  add("ppo", {"epochs", "chunk_steps", "rollout_steps"}, "3");
  add("world", {"max_steps", "foods", "satiety", "detection_radius", "damage"}, "5");
  add("world", {"size"}, "7");
  for (const std::string key :
       {"food_spacing", "food_distance", "predators", "predator_distance"}) {
    variants.push_back({"world." + key, "3", "world: {size: 10}"});
  }
  add("world",
      {"foods_to_win", "satiety_per_step", "satiety_per_food", "health", "predator_speed",
       "damage_radius"},
      "1");
  add("world", {"health_per_food"}, "0");
  for (const Field* field : FieldsOf(*v1::RewardsConfig::descriptor())) {
    add("rewards", {std::string(field->name())}, "3");
  }
  return variants;
}

TEST_F(CoevolutionTest, EveryKeyChangesTheRun) {
  Words covered;
  std::map<std::string, std::string> bases;
  const auto history = [&](const Variant& variant, Words overrides) {
    if (variant.key == "best_response_generations") overrides.emplace_back("calculate_conv=true");
    const v1::Config config =
        variant.key == "game" ? ParseConfig("coevolution: {generation_pairs: 1, k_per_block: 1, " +
                                                variant.setting + "}",
                                            overrides)
                                    .value()
                              : SmallCampaign(variant.setting, overrides);
    const auto [entry, fresh] = bases.try_emplace(config.SerializeAsString());
    const std::string id = absl::StrCat("run", bases.size());
    if (fresh)
      entry->second = variant.key == "predator.pretrain_max_batches" ? Train(id, config).reason()
                                                                     : History(id, config);
    return entry->second;
  };
  for (const Variant& variant : Variants()) {
    covered.push_back(variant.key);
    EXPECT_TRUE(history(variant, {}) !=
                history(variant, {absl::StrCat("coevolution.", variant.key, "=", variant.value)}))
        << variant.key;
  }
  EXPECT_THAT(covered,
              testing::UnorderedElementsAreArray(KeysOf(*v1::CoevolutionConfig::descriptor())));
}

TEST_F(CoevolutionTest, PreyAloneLearnToForage) {
  Train("alone",
        ShippedConfig("coevolution_anchors",
                      {"seed=42", "num_runs=1", "coevolution={k_per_block: 4, generation_pairs: 1}",
                       "coevolution={prey: {population: 2}, probe: {every: 4}}"}));
  const Json held_out = Result("alone")["held_out"]["prey_damage_radius_0"];
  EXPECT_LT(held_out["start"]["mean"], 0.05);
  EXPECT_GT(held_out["final"]["mean"], 0.3);
  EXPECT_EQ(Result("alone")["verdict"], "INCONCLUSIVE");
}

TEST_F(CoevolutionTest, NeitherProbesNorAnExtensionNorOtherTrialsChangeTraining) {
  Train("plain",
        SmallCampaign("generation_pairs: 2, probe: {every: 0, episodes: 25}", {"seed=43"}));
  Train("other", SmallCampaign("", {"num_runs=2"}));
  const auto resume = [&](const std::string& change) {
    return cluster_.Resume("other", Words{"coevolution." + change});
  };
  EXPECT_THAT(resume("world.size=7"), IsRefused("coevolution.world.size cannot change"));
  EXPECT_THAT(resume("prey.fitness=success_rate"), IsRefused("fitness cannot change"));
  EXPECT_THAT(resume("prey.inheritance=false"), IsRefused("inheritance cannot change"));
  EXPECT_THAT(resume("predator.learn_episodes=0"), IsRefused("learned would be lost"));
  EXPECT_THAT(resume("predator.pretrain_agreement=0.6"), IsRefused("would have no effect"));
  ASSERT_OK(resume("generation_pairs=2"));
  cluster_.WaitForEnd("other");
  EXPECT_THAT(resume("generation_pairs=1"), IsRefused("cannot go below the 2"));
  EXPECT_TRUE(Bytes("plain", "best") == Bytes("other", "seed-43/best"));
  EXPECT_THAT(Result("other")["cross_play"]["prey_success"], AllOf(SizeIs(2), Each(SizeIs(2))));
}

TEST_F(CoevolutionTest, ArmsWithOneSeedArePaired) {
  const std::string keys = "predator: {pretrain_agreement: 0.9}";
  Train("a", SmallCampaign(keys));
  Train("b", SmallCampaign(keys, {"coevolution.predator.start=cold_start"}));
  for (const char* name : {"prey/start", "predator/start"}) {
    EXPECT_EQ(Bytes("a", name) == Bytes("b", name), std::string_view(name) == "prey/start");
  }
  const auto episodes = [&](const std::string& run_id) {
    std::vector<uint64_t> seeds;
    const auto page = cluster_.store().ListGames(ForRun<v1::ListGamesRequest>(run_id)).value();
    for (const v1::GameRecord& game : page.games()) seeds.push_back(game.chance_seed());
    return seeds;
  };
  EXPECT_THAT(episodes("a"), AllOf(SizeIs(8), episodes("b")));
}

v1::Config WithDerivedDefaults(const std::string& text) {
  ConfigBuilder builder;
  builder.ReadText(text, "mine.yaml");
  return AllMethods().ResolveNew(std::move(builder)).value();
}

TEST_F(CoevolutionTest, InGamesThatCanBeSolvedTheChampionsBecomeLessExploitable) {
  // Uniform play has 1.02 and 0.92.
  for (const auto& [game, most] : {std::pair("classic_2", 0.45), std::pair("kuhn_poker", 0.65)}) {
    Train(game,
          WithDerivedDefaults(absl::StrCat(
              "{nashconv: {every: 1}, coevolution: {generation_pairs: 6, game: ", game, "}}")));
    const Json measured = Result(game)["best_nash_runs"][0];
    EXPECT_EQ(measured["mode"], "exact") << game;
    EXPECT_LT(measured["nashconv"], most) << game;
    EXPECT_EQ(std::ranges::count_if(cluster_.Metrics(game),
                                    [](const Json& row) { return row.contains("nashconv"); }),
              12);
  }
}

TEST_F(CoevolutionTest, IllegalMovesAreNeverLearnedAndARecurrentBrainIsSampled) {
  for (const std::string updates :
       {"whole_episodes: true", "whole_episodes: false, rollout_steps: 3"}) {
    const std::string id = updates.size() < 25 ? "whole" : "within";
    Train(id,
          WithDerivedDefaults(absl::StrCat(
              "{calculate_conv: true, nashconv: {episodes: 50}, coevolution: {game: tic_tac_toe, "
              "generation_pairs: 1, best_response_generations: 1, ppo: {",
              updates,
              "}, "
              "prey: {learn_episodes: 100, brain: recurrent}, predator: {learn_episodes: 100}}}")));
    const Json measured = Result(id)["nash_runs"][0];
    EXPECT_EQ(measured["mode"], "sampled");
    // Returns are in the game's own units, from -1 to 1.
    EXPECT_NEAR(measured["half_width"], 4 * std::sqrt(std::log(4 / 0.05) / 100), 1e-9);
  }
}

TEST_F(CoevolutionTest, ControlsAreJudgedOnTheSameStrangersAndCanBeAddedLater) {
  const std::string config =
      "{num_runs: 4, coevolution: {game: kuhn_poker, generation_pairs: 2, k_per_block: 1, "
      "matrix_episodes: 20, prey: {learn_episodes: 50}, predator: {learn_episodes: 50}, controls: ";
  Train("at_once", WithDerivedDefaults(config + "true}}"));
  Train("later", WithDerivedDefaults(config + "false}}"));
  EXPECT_THAT(Result("later")["controls"], IsEmpty());
  ASSERT_OK(cluster_.Resume("later", Words{"coevolution.controls=true"}));
  cluster_.WaitForEnd("later");
  const Json controls = Result("at_once")["controls"];
  EXPECT_EQ(Result("later")["controls"], controls);

  ASSERT_THAT(controls, SizeIs(4));
  EXPECT_EQ(controls[0]["name"], "frozen_prey");
  EXPECT_THAT(controls[0]["cross_seed"]["prey"]["by_seed"], AllOf(SizeIs(4), Each(0)));
  EXPECT_EQ(controls[0]["difference"]["prey"]["mean"],
            Result("at_once")["cross_seed"]["prey"]["mean"]);
  EXPECT_EQ(controls[0]["lead"], controls[0]["difference"]["predator"]);
  EXPECT_NE(controls[0]["verdict"], "GO");
}

TEST_F(CoevolutionTest, ControlsNeverTrainOtherwiseThanTheirRun) {
  Train("run", WithDerivedDefaults(
                   "{calculate_conv: true, coevolution: {game: kuhn_poker, generation_pairs: 1, "
                   "k_per_block: 1, prey: {learn_episodes: 50}, predator: {learn_episodes: 50}}}"));
  const std::string controls = "coevolution.controls=true";
  for (const char* key : {"prey.learn_episodes", "predator.episodes", "ppo.epochs", "tie_episodes",
                          "hall_of_fame.panel_episodes"}) {
    const std::string change = absl::StrCat("coevolution.", key, "=7");
    EXPECT_THAT(cluster_.Resume("run", Words{controls, change}),
                IsRefused(absl::StrCat(key, " cannot change while")));
    EXPECT_THAT(cluster_.Resume("run", Words{change}), IsRefused("would have no effect"));
  }
  ASSERT_OK(cluster_.Resume(
      "run", Words{"coevolution.generation_pairs=2", "coevolution.prey.learn_episodes=7"}));
  cluster_.WaitForEnd("run");
  EXPECT_THAT(cluster_.Resume("run", Words{controls, "coevolution.prey.learn_episodes=50"}),
              IsRefused("whose keys have changed"));
}

TEST_F(CoevolutionTest, ARetryAddsAPairAndReplacesTheChampions) {
  Train("run",
        SmallCampaign("generation_pairs: 4",
                      {"calculate_conv=true", "nashconv_auto_resume=true", "nashconv.episodes=200",
                       "nashconv_auto_resume_threshold=0", "coevolution.predator.sigma=0.2"}));
  const Json event = Result("run")["auto_resume_events"][0];
  EXPECT_EQ(event["algorithm"], "coevolution");
  EXPECT_EQ(event["original_steps"], 16);
  EXPECT_EQ(event["extra_steps"], 4);
  EXPECT_EQ(ParseTensorFile(Bytes("run", "previous"))->metadata["TOTAL_TIMESTEPS"], "16");
  EXPECT_EQ(ParseTensorFile(Bytes("run", "latest"))->metadata["AUTO_RESUME_EXTRA_TIMESTEPS"], "4");
  EXPECT_THAT(Result("run")["trials"][0]["champion_matrix"]["prey"], SizeIs(5));
}

}  // namespace
}  // namespace agon
