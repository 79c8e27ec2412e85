#include "nn/safetensors.h"
#include "tests/support/training_fixture.h"

namespace agon {
namespace {

using TemporalTest = TrainingTest;

v1::Config SmallTemporal(const std::string& keys, Words overrides = {}) {
  overrides.insert(overrides.begin(), {"temporal.trainer=ippo", "temporal={" + keys + "}"});
  return ParseConfig(R"(
      nashconv: {episodes: 40}
      temporal: {game: stag_hunt, horizon: 5, total_timesteps: 384, num_envs: 2, rollout_steps: 16,
                 network: {hidden_units: 8}, satisfaction: {episodes: 20}, 
                 iql: {learning_starts: 100, replay_steps: 150, target_every: 5, burn_in: 3}})",
                     overrides)
      .value();
}

TEST_F(TemporalTest, EachTrainerFindsTheStagHuntsGoodEquilibrium) {
  for (const std::string trainer : {"ippo", "iql"}) {
    Train(trainer, ShippedConfig("stag_hunt",
                                 {"temporal.trainer=" + trainer, "temporal.total_timesteps=4e4"}));
    const Json result = Result(trainer);
    EXPECT_LE(result["nash_runs"][0]["nashconv"], 0.05) << trainer;
    EXPECT_EQ(result["certified_runs"], 1) << trainer;
  }
}

TEST_F(TemporalTest, WhereTheChainIsCutChangesNothing) {
  int runs = 0;
  for (const std::string keys :
       {"game: classic_3", "game: coins, horizon: 50, trainer: iql",
        "game: territory, horizon: 50, trainer: iql, network: {recurrent: true}"}) {
    const std::string id = absl::StrCat(++runs);
    Train(id + "whole", SmallTemporal(keys));
    Train(id + "cut", SmallTemporal(keys + ", updates_per_generation: 1"));
    EXPECT_TRUE(Bytes(id + "whole", "latest") == Bytes(id + "cut", "latest")) << keys;
    EXPECT_TRUE(Bytes(id + "cut", "previous") != Bytes(id + "cut", "latest")) << keys;
  }
}

TEST_F(TemporalTest, AnExtendedRunEqualsOneThatWasLongerFromTheStart) {
  Train("long", SmallTemporal("total_timesteps: 768"));
  Train("extended", SmallTemporal(""));
  const auto resume = [&](const std::string& change) {
    return cluster_.Resume("extended", Words{change});
  };
  EXPECT_THAT(resume("temporal.total_timesteps=100"), IsRefused("cannot go below the 384"));
  EXPECT_THAT(resume("temporal.horizon=6"), IsRefused("temporal.horizon cannot change"));
  ASSERT_OK(resume("temporal.total_timesteps=768"));
  cluster_.WaitForEnd("extended");
  EXPECT_TRUE(Bytes("long", "latest") == Bytes("extended", "latest"));
  EXPECT_EQ(Result("long")["trials"][0]["satisfaction"],
            Result("extended")["trials"][0]["satisfaction"]);
}

TEST_F(TemporalTest, ARetryKeepsTheOptimiserAndReplacesTheCheckpoint) {
  const std::string keys = "trainer: iql, updates_per_generation: 2";
  Train("retried", SmallTemporal(keys, {"calculate_conv=true", "nashconv_auto_resume=true",
                                        "temporal.game=matching_pennies"}));
  auto before = ParseTensorFile(Bytes("retried", "previous")).value().metadata;
  auto after = ParseTensorFile(Bytes("retried", "latest")).value().metadata;
  EXPECT_EQ(before["TOTAL_TIMESTEPS"], "384");
  EXPECT_FALSE(before.contains("AUTO_RESUME_EXTRA_TIMESTEPS"));
  EXPECT_EQ(after["SEED"], "42");
  EXPECT_EQ(after["TOTAL_TIMESTEPS"], "480");
  EXPECT_EQ(after["AUTO_RESUME_EXTRA_TIMESTEPS"], "96");
  EXPECT_EQ(before["agent_0.optimizer_steps"], "36");
  EXPECT_EQ(after["agent_0.optimizer_steps"], "48");
  EXPECT_GT(Result("retried")["timings"]["train_auto_resume"], 0);
}

TEST_F(TemporalTest, SampledNashConvFindsGainsButNeverExceedsTheExactValueByMoreThanItsBound) {
  int runs = 0;
  for (const std::string keys :
       {"horizon: 20", "game: classic_2, horizon: 12", "game: prisoners_dilemma, reward: payoff",
        "game: matching_pennies, reward: handcrafted, trainer: iql"}) {
    const std::string id = absl::StrCat(++runs);
    const std::string trainer = keys.ends_with("iql")
                                    ? "iql: {learning_rate: 0.002, gradient_steps: 1}"
                                    : "ippo: {learning_rate: 0.002, epochs: 1}";
    Train(id, SmallTemporal(absl::StrCat(keys, ", best_response_fraction: 40, ", trainer),
                            {"calculate_conv=true", "nashconv.episodes=4000"}));
    const Json exact = Result(id)["nash_runs"][0];
    ASSERT_OK(cluster_.Resume(id, Words{"nashconv.max_exact_states=2"}));
    cluster_.WaitForEnd(id);
    const Json sampled = Result(id)["nash_runs"][0];
    EXPECT_EQ(exact["mode"], "exact");
    EXPECT_EQ(sampled["mode"], "sampled");
    EXPECT_LE(sampled["low"], exact["nashconv"]) << keys;
    EXPECT_GT(sampled["nashconv"], exact["nashconv"].get<double>() / 4) << keys;
    EXPECT_NEAR(sampled["values"][1], exact["values"][1], sampled["half_width"].get<double>() / 2);
  }
}

TEST_F(TemporalTest, EvenTheShortestBestResponseLearns) {
  int runs = 0;
  const std::string iql =
      "trainer: iql, iql: {learning_rate: 0.1, learning_starts: 1e6, eps_decay: 1, final_epsilon: "
      "1}";
  for (const std::string& keys :
       Words{"ippo: {learning_rate: 0.1}", iql, iql + ", network: {recurrent: true}"}) {
    const std::string id = absl::StrCat(++runs);
    Train(
        id,
        SmallTemporal(
            keys + ", game: matching_pennies, reward: payoff, gamma: 0, best_response_fraction: 0",
            {"calculate_conv=true", "nashconv.mode=sampled"}));
    EXPECT_THAT(Result(id)["nash_runs"][0]["gains"], Contains(Not(0))) << keys;
  }
}

TEST_F(TemporalTest, AnExactValueThatCannotBeHadFailsTheRunUntilTheConfigChanges) {
  const v1::RunStatus status = Train(
      "run",
      SmallTemporal("", {"calculate_conv=true", "nashconv={mode: exact, max_exact_states: 6}"}));
  EXPECT_THAT(status.reason(), HasSubstr("more than 6 states; raise nashconv.max_exact_states"));
  ASSERT_OK(cluster_.Resume("run", Words{"nashconv.max_exact_states=7"}));
  EXPECT_EQ(cluster_.WaitForEnd("run").state(), "finished");
}

TEST_F(TemporalTest, ADivergedModelIsNeverPublished) {
  for (const std::string trainer : {"ippo", "iql"}) {
    Train(trainer,
          SmallTemporal("reward: payoff, matrix: {row_payoffs: [[1e6, 0], [0, 1]]}, trainer: " +
                        trainer));
    const std::string good = Bytes(trainer, "latest");
    TensorFile file = ParseTensorFile(good).value();
    file.metadata.erase("crc32c");
    for (auto& [name, tensor] : file.tensors) std::ranges::fill(tensor.values, 3e38F);
    v1::SubmitRunRequest request;
    request.set_run_id(trainer + "-wild");
    *request.mutable_config() = cluster_.store().GetRun(trainer).value().run().config();
    request.set_initial_model(cluster_.store().Upload("", SerializeTensorFile(file)).value());
    ASSERT_OK(cluster_.admin().Submit(request));
    EXPECT_THAT(cluster_.WaitForEnd(request.run_id()).reason(), HasSubstr("training diverged"));
    EXPECT_FALSE(Exists(cluster_.data() / request.run_id() / "checkpoints/latest.safetensors"));
  }
}

TEST_F(TemporalTest, EveryKeyOfTheMethodChangesTheRun) {
  const std::map<std::string, std::string> changes = {{"game", "matching_pennies"},
                                                      {"horizon", "4"},
                                                      {"objectives", "[F mismatch, default]"},
                                                      {"reward", "handcrafted"},
                                                      {"trainer", "iql"},
                                                      {"total_timesteps", "400"},
                                                      {"num_envs", "3"},
                                                      {"rollout_steps", "8"},
                                                      {"gamma", "0.5"},
                                                      {"updates_per_generation", "7"},
                                                      {"best_response_fraction", "1"},
                                                      {"matrix.actions", "[stag, hare]"},
                                                      {"matrix.column_actions", "[stag, hare]"},
                                                      {"matrix.row_payoffs", "[[1, 2], [3, 4]]"},
                                                      {"matrix.column_payoffs", "[[1, 2], [3, 4]]"},
                                                      {"network.hidden_units", "7"},
                                                      {"network.recurrent", "false"},
                                                      {"ippo.learning_rate", "0.01"},
                                                      {"ippo.anneal_learning_rate", "true"},
                                                      {"ippo.max_gradient_norm", "0.01"},
                                                      {"ippo.epochs", "1"},
                                                      {"ippo.minibatches", "3"},
                                                      {"ippo.gae_lambda", "0.5"},
                                                      {"ippo.clip", "0.0001"},
                                                      {"ippo.value_weight", "0"},
                                                      {"ippo.entropy_weight", "1"},
                                                      {"ippo.final_entropy_weight", "1"},
                                                      {"ippo.kl_weight", "5"},
                                                      {"ippo.exact_iterations", "3"},
                                                      {"ippo.magnet_weight", "2"},
                                                      {"ippo.magnet_rate", "0.9"},
                                                      {"iql.learning_rate", "0.01"},
                                                      {"iql.max_gradient_norm", "0.01"},
                                                      {"iql.eps_decay", "1"},
                                                      {"iql.final_epsilon", "0.5"},
                                                      {"iql.replay_steps", "60"},
                                                      {"iql.learning_starts", "200"},
                                                      {"iql.gradient_steps", "2"},
                                                      {"iql.batch_sequences", "2"},
                                                      {"iql.burn_in", "0"},
                                                      {"iql.target_every", "1"},
                                                      {"satisfaction.episodes", "21"},
                                                      {"satisfaction.delta", "0.2"}};
  const auto history = [&](const std::string& id, bool iql, const std::string& change) {
    return History(id, SmallTemporal(iql ? "trainer: iql, network: {recurrent: true}" : "",
                                     {"calculate_conv=true", "nashconv.mode=sampled", change}));
  };
  const std::array plain = {history("ippo", false, "seed=42"), history("iql", true, "seed=42")};
  ASSERT_EQ(history("again", true, "seed=42"), plain[1]);
  constexpr const char* kExact =
      "ippo: {exact_iterations: 2, kl_weight: 1, magnet_weight: 1, magnet_rate: 0.1}";
  const auto exact = History("exact", SmallTemporal(kExact, {}));
  for (const std::string& key : KeysOf(*v1::TemporalConfig::descriptor())) {
    ASSERT_TRUE(changes.contains(key)) << key;
    if (key.starts_with("ippo.exact") || key.starts_with("ippo.magnet")) {
      EXPECT_TRUE(History(key, SmallTemporal(kExact, {absl::StrCat("temporal.", key, "=",
                                                                   changes.at(key))})) != exact)
          << key;
      continue;
    }
    const bool iql = key.starts_with("iql") || key == "network.recurrent";
    EXPECT_TRUE(history(key, iql, absl::StrCat("temporal.", key, "=", changes.at(key))) !=
                plain[iql ? 1 : 0])
        << key;
  }
  EXPECT_NE(history("episodes", false, "nashconv.episodes=41"), plain[0]);
  EXPECT_NE(history("delta", false, "nashconv.delta=0.2"), plain[0]);
}

}  // namespace
}  // namespace agon
