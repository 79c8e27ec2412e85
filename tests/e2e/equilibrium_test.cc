// Games with hidden information: solve, policy, tables, play and the equilibrium method.

#include "tests/e2e/cli_fixture.h"

namespace agon {
namespace {

// Matching Pennies with uneven payoffs. Each player's equilibrium is 0.4 and 0.6, and is worth 0.2.
constexpr const char* kPennies = R"(NFG 1 R "" { "" "" } { 2 2 } 2 -2  -1 1  -1 1  1 -1)";

class EquilibriumTest : public CliTest {
 protected:
  std::string Write(const std::string& name, const std::string& text) const {
    EXPECT_OK(ReplaceFile(files_ / name, text));
    return files_ / name;
  }

  Json JsonOf(const Words& words) const { return Json::parse(Output(words + Words{"--json"})); }

  double NashConvOf(const std::string& game, const std::string& policy) const {
    return JsonOf({"nashconv", game, "--policy", policy})["nashconv"];
  }

  // The values of the rows of metrics.jsonl that have one.
  std::vector<double> Measured(const std::string& run) const {
    std::vector<double> values;
    for (const Json& row : JsonLines(ReadFile(data_ / run / "metrics.jsonl").value())) {
      if (row.contains("nashconv")) values.push_back(row["nashconv"]["nashconv"]);
    }
    return values;
  }

  TempDir files_;
  std::string table_ = files_ / "table.json";
};

TEST_F(EquilibriumTest, ASolvedTableIsMeasuredAndWinsItsMatch) {
  const Json solved = JsonOf({"solve", "leduc_poker", "--target=1e-5", "--out", table_});
  EXPECT_LE(solved["nashconv"], 1e-5);
  EXPECT_NEAR(solved["values"][0], -0.0856064241, 1e-5);
  EXPECT_NEAR(NashConvOf("leduc_poker(players=2)", table_), solved["nashconv"], 1e-12);
  EXPECT_GT(JsonOf({"match", table_, "random", "--games=4000"})["advantage_low"], 0);
  EXPECT_THAT(Agon({"nashconv", "kuhn_poker", "--policy", table_}), Exits(2, "is not in the game"));
  EXPECT_THAT(Agon({"match", table_, "rollouts:5"}), Exits(2, "hidden information"));
  EXPECT_THAT(Entries(data_.path()), IsEmpty());
}

TEST_F(EquilibriumTest, SolveSaysWhatItCannotDo) {
  EXPECT_THAT(Agon({"solve", "leduc_poker(players=4)"}), Exits(2, "nashconv.max_exact_states"));
  EXPECT_THAT(Agon({"solve", "stag_hunt"}), Exits(2, "with turns"));
  EXPECT_THAT(Agon({"solve", "leduc_pokr"}), Exits(2, "did you mean \"leduc_poker\""));
  EXPECT_THAT(Agon({"solve", "kuhn_poker", "--out", files_ / "no/table.json"}),
              Exits(1, "No such"));
  EXPECT_THAT(Agon({"solve", Write("bad.efg", "EFG 2 R\n\n{")}), Exits(2, "bad.efg: line 3"));
  const Json cut_short = JsonOf({"solve", "leduc_poker", "--iterations=30", "--variant=cfr+"});
  EXPECT_NEAR(cut_short["nashconv"], 0.1635385082, 1e-6);
  EXPECT_EQ(cut_short["converged"], false);
  EXPECT_EQ(JsonOf({"solve", "leduc_poker", "--iterations=30",
                    "--set=equilibrium.cfr.variant=cfr+"})["nashconv"],
            cut_short["nashconv"]);
  EXPECT_THAT(Agon({"solve", "kuhn_poker", "--set=equilibrium.cfr.iterations=5"}),
              Exits(2, "--iterations"));
}

TEST_F(EquilibriumTest, EveryKindOfModelHasATableWithItsNashConv) {
  for (const std::string name : {"leduc_poker", "leduc_poker_ppo", "tic_tac_toe", "stag_hunt"}) {
    Output(Train(name, {}, name));
    Output({"policy", name, "--out", table_});
    EXPECT_NEAR(NashConvOf(name, table_), NashConvOf("smoke/" + name, name), 1e-12) << name;
    Output({"verify", name});
  }
  const std::string file = files_ / "model.safetensors";
  Output({"export", "leduc_poker_ppo", file});
  EXPECT_EQ(NashConvOf("leduc_poker", file),
            NashConvOf("leduc_poker(players=2)", "leduc_poker_ppo"));
  EXPECT_EQ(JsonOf({"match", file, "leduc_poker"})["game"], "leduc_poker(players=2)");
  EXPECT_THAT(Agon({"nashconv", "kuhn_poker", "--policy", file}), Exits(2, "it plays leduc_poker"));
}

TEST_F(EquilibriumTest, APersonSeesOnlyTheirOwnSideUntilTheEnd) {
  Output({"policy", "uniform", "--game=kuhn_poker", "--out", table_});
  const std::string out =
      Output({"play", table_, "--seat=second", "--seed=1"}, "hint\nraise\npass\n");
  const std::string during = out.substr(0, out.rfind("Your move"));
  EXPECT_THAT(during,
              AllOf(HasSubstr("Your card: "), HasSubstr("Agon would play"), HasSubstr("not a move"),
                    Not(HasSubstr("Cards:")), Not(HasSubstr("Chance"))));
  EXPECT_THAT(out, AllOf(HasSubstr("Cards: "), HasSubstr("Your return is")));
}

TEST_F(EquilibriumTest, NothingThatPlayPrintsTellsOfTheOthersTries) {
  Output(Train("run", {"equilibrium.game=phantom_ttt", "nashconv.every=null"}, "leduc_poker_ppo"));
  std::set<std::string> transcripts;
  for (int seed = 0; seed < 20; ++seed) {
    transcripts.insert(Output({"play", "run", absl::StrCat("--seed=", seed)}, "b2\nb2\nz9\n"));
  }
  EXPECT_THAT(transcripts, ElementsAre(HasSubstr("the legal ones are a1 b1 c1 a2 c2")));
}

TEST_F(EquilibriumTest, OnlyPpoStartsFromAModel) {
  Output(Train("table", {}, "leduc_poker"));
  Output(Train("networks", {}, "leduc_poker_ppo"));
  Output(Train("more", {"equilibrium.ppo.learning_rate=0"}, "leduc_poker_ppo") +
         Words{"--init-from=networks:latest"});
  EXPECT_LT(Measured("more").back(), Measured("networks").front());
  EXPECT_THAT(Agon(Train("a", {}, "leduc_poker") + Words{"--init-from=table"}),
              Exits(2, "holds no regrets"));
  EXPECT_THAT(Agon(Train("b", {}, "leduc_poker_ppo") + Words{"--init-from=table"}),
              Exits(2, "not trained with ppo"));
}

TEST_F(EquilibriumTest, EveryKeyOfPpoChangesTheModel) {
  std::set<std::string> models;
  const Words changes = {"clip=0.2",
                         "clip=0.001",
                         "total_timesteps=4000",
                         "steps_per_update=500",
                         "hidden_units=8",
                         "learning_rate=0.01",
                         "epochs=2",
                         "minibatches=2",
                         "gae_lambda=0.5",
                         "kl_weight=1",
                         "entropy_weight=0.5",
                         "final_entropy_weight=0.5",
                         "magnet_weight=2",
                         "magnet_rate=0.5"};
  for (const std::string& change : changes) {
    const std::string id = absl::StrCat("run", models.size());
    Output(Train(id,
                 {"nashconv.every=null", "equilibrium.ppo.total_timesteps=3000",
                  "equilibrium.ppo." + change},
                 "leduc_poker_ppo"));
    ASSERT_TRUE(models.insert(Checkpoints(id).at("latest.safetensors")).second) << change;
  }
}

TEST_F(EquilibriumTest, ARunCarriesItsGameFile) {
  const std::string game = Write("pennies.NFG", kPennies);
  const std::string config = Write(
      "run.yaml", "calculate_conv: true\nequilibrium: {game: pennies.NFG, cfr: {iterations: 3}}");
  Output({"train", config, "--run-id=run"});
  ASSERT_OK(RemoveAll(game));
  Output({"resume", "run", "--set=equilibrium.cfr.iterations=300"});
  Output({"verify", "run"});
  EXPECT_LT(NashConvOf("run", "run"), 1e-6);
  EXPECT_NEAR(NashConvOf("run", "uniform"), 0.5, 1e-12);
  EXPECT_NEAR(Json::parse(Output({"policy", "run"}))["policy"][1]["1"][0], 0.4, 1e-6);
  EXPECT_THAT(Output({"play", "run"}, "2\n"), HasSubstr("Payoffs: "));

  const std::string file = data_ / "run/checkpoints/best.safetensors";
  EXPECT_THAT(Agon({"match", file, "random"}), Exits(2, "give --game"));
  Output({"match", file, "random", "--game", Write("moved.nfg", kPennies)});
}

TEST_F(EquilibriumTest, TheLengthOfAGenerationChangesNothing) {
  for (const auto& [config, key] : std::map<std::string, std::string>{
           {"leduc_poker", "equilibrium.cfr.iterations_per_generation=7"},
           {"leduc_poker_ppo", "equilibrium.ppo.updates_per_generation=7"}}) {
    Output(Train(config, {}, config));
    Output(Train(config + "_7", {key}, config));
    EXPECT_EQ(Checkpoints(config).at("latest.safetensors"),
              Checkpoints(config + "_7").at("latest.safetensors"));
  }
}

TEST_F(EquilibriumTest, PpoLearnsKuhnPoker) {
  Output(Train("run",
               {"equilibrium.game=kuhn_poker",
                "equilibrium.ppo={total_timesteps: 4e5, updates_per_generation: 200}"},
               "leduc_poker_ppo"));
  EXPECT_LT(Measured("run").back(), 0.08);
}

TEST_F(EquilibriumTest, ExactActionValuesFindAnUnevenEquilibriumOfAWorld) {
  Output({"train", "matching_pennies", "--run-id=run", "--set",
          "temporal.matrix={row_payoffs: [[2, -1], [-1, 1]], column_payoffs: [[-2, 1], [1, -1]]}"});
  EXPECT_LT(Measured("run").back(), 0.05);
  Output({"train", "matching_pennies", "--run-id=cut", "--set=temporal.updates_per_generation=70",
          "--set",
          "temporal.matrix={row_payoffs: [[2, -1], [-1, 1]], column_payoffs: [[-2, 1], [1, -1]]}"});
  EXPECT_EQ(Checkpoints("cut").at("latest.safetensors"),
            Checkpoints("run").at("latest.safetensors"));
  EXPECT_THAT(Agon({"check", "matching_pennies", "--set=temporal.ippo.kl_weight=0"}),
              Exits(2, "must be above 0"));
}

TEST_F(EquilibriumTest, BestIsTheLeastExploitableModelMeasuredInAnyMethod) {
  const std::map<std::string, Words> runs = {
      {"leduc_poker_ppo", {"equilibrium.ppo={learning_rate: 0.3, updates_per_generation: 5}"}},
      {"matching_pennies", {"temporal.updates_per_generation=2"}},
      {"tic_tac_toe", {"alphazero.generations=4", "alphazero.training.learning_rate=0.3"}}};
  int earlier_bests = 0;
  const auto check = [&](const std::string& preset, int seed) {
    const std::string name = absl::StrCat(preset, "-", seed);
    SCOPED_TRACE(name);
    Output(Train(
        name,
        runs.at(preset) + Words{absl::StrCat("seed=", seed), "nashconv.every=1",
                                "nashconv_auto_resume=true", "nashconv_auto_resume_threshold=0",
                                "nashconv_auto_resume_step_fraction=0.5"},
        preset));
    const std::vector<double> values = Measured(name);
    ASSERT_GE(values.size(), 6);
    const double lowest = std::ranges::min(values);
    const Json row = JsonOf({"results", name})[0];
    EXPECT_EQ(row["nashconv"], values.back());
    EXPECT_EQ(row["best_nashconv"], lowest);
    EXPECT_EQ(NashConvOf("smoke/" + preset, name), lowest);
    EXPECT_EQ(Json::parse(
                  ReadFile(data_ / name / "result.json").value())["nash_runs"][0]["best_nashconv"],
              lowest);
    earlier_bests += lowest < values.back() ? 1 : 0;
  };
  // Whether a run ends worse than it has been is luck, which differs with the CPU's rounding.
  for (int seed = 42; seed < 50 && earlier_bests == 0; ++seed) {
    for (const auto& [preset, overrides] : runs) check(preset, seed);
  }
  EXPECT_GT(earlier_bests, 0);
}

TEST_F(EquilibriumTest, WhatWouldFailLaterIsRefusedAtTheStart) {
  const auto check = [&](const std::string& text) {
    return Agon({"check", Write("config.yaml", text)});
  };
  EXPECT_THAT(check("equilibrium: {game: goofspiel(cards=9)}"), Exits(2, "train with ppo"));
  EXPECT_THAT(check("equilibrium: {game: goofspiel(cards=9), algorithm: ppo}"), Exits(0, ""));
  EXPECT_THAT(check("equilibrium: {game: kuhn_poker, ppo: {epochs: 3}}"),
              Exits(2, "has no effect"));
  EXPECT_THAT(check("alphazero: {game: kuhn_poker}"), Exits(2, "in the section equilibrium"));
}

TEST_F(EquilibriumTest, TheTemplateConformsAndHasItsKnownValue) {
  const Words plugin = {"--plugin-dir", PluginFolder("hidden_template")};
  Output(Words{"rules", "my_game", "check"} + plugin);
  EXPECT_NEAR(JsonOf(Words{"solve", "my_game", "--target=1e-9"} + plugin)["values"][0], 1.0 / 3,
              1e-9);
  Output(Words{"train", SourcePath("examples/templates/hidden/my_game.yaml"), "--run-id=run"} +
         plugin);
  EXPECT_LT(Measured("run").back(), 1e-6);
}

}  // namespace
}  // namespace agon
