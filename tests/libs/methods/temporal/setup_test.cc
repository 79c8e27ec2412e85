// Configs, records and certification: all of the temporal method that needs no LibTorch.

#include "methods/temporal/setup.h"

#include "config/render.h"
#include "methods/temporal/satisfaction.h"
#include "methods/temporal/strategies.h"
#include "methods/world_records.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/temporal_games.h"

namespace agon::temporal {
namespace {

absl::StatusOr<v1::Config> Parse(const std::string& keys, const Words& overrides = {}) {
  return ParseConfig("seed: 1\ntemporal: {" + keys + "}", overrides);
}

temporal::Setup SetupOf(const std::string& keys) {
  return MakeSetup(Parse(keys).value().temporal()).value();
}

TEST(TemporalConfig, EachFaultIsNamed) {
  for (const auto& [keys, message] : std::map<std::string, std::string>{
           {"game: stag_hnt", R"(temporal.game cannot be used: unknown game "stag_hnt"; did you)"},
           {"game: coins, trainer: ppo", R"(temporal.trainer must be one of ippo, iql, not "ppo")"},
           {"game: classic_3, objectives: [F goal]", "one for each of the 3 agents of classic_3"},
           {"game: coins, objectives: [default, F own_2]",
            R"(mine.yaml:2: temporal.objectives has a fault for agent 1 in "F own_2": column 3)"},
           {"game: coins, network: {recurrent: true}", "needs temporal.trainer to be iql"},
           {"game: coins, num_envs: 1, rollout_steps: 7", "minibatches is too large"},
           {"game: coins, trainer: iql, iql: {replay_steps: 255}", "must be at least 256"},
           {"game: harvest, num_envs: 4096, rollout_steps: 1e5", "gives a batch of"},
           {"game: coins, matrix: {actions: [a]}", "\"coins\" is not a matrix game"},
           {"game: matrix", "from 1 to 20 actions"},
           {"game: matrix, matrix: {actions: [a], row_payoffs: [[1]]}", "objectives is required"},
           {"game: stag_hunt, matrix: {row_payoffs: [[1, 2], [3]]}",
            "row 2 of row_payoffs must have 2 numbers"},
           {"game: stag_hunt, matrix: {row_payoffs: [1, 2]}", "must be a list of lists"},
           {"game: stag_hunt, matrix: {row_payoffs: [[1, nan], [3, 4]]}",
            "must be a list of lists"},
           {"game: stag_hunt, matrix: {actions: ['', stag]}", "must be a name on one line"},
           {"game: stag_hunt, matrix: {actions: [a, a]}", "twice"},
           {"game: stag_hunt, matrix: {actions: [a, both_a], column_actions: [a_1, b]}",
            "unknown atom"}}) {
    EXPECT_THAT(Parse(keys), IsRefused(message)) << keys;
  }
  EXPECT_THAT(Parse("game: matrix, matrix: {actions: [a], row_payoffs: [[x]]}").status().message(),
              AllOf(HasSubstr("row 1, column 1"), Not(HasSubstr("must have"))));
  EXPECT_THAT(Parse("game: matrix, matrix: {actions: [a], row_payoffs: [[[3, 3]]]}"),
              IsRefused("a table of its own"));
  EXPECT_THAT(Parse("game: coins", {"nashconv.mode=exact"}), IsRefused("far too many states"));
  EXPECT_THAT(
      Parse("game: stag_hunt, trainer: iql, network: {recurrent: true}", {"nashconv.mode=exact"}),
      IsRefused("recurrent"));
}

TEST(TemporalConfig, ATableIsSymmetricUnlessBothSidesAreGivenAndSurvivesRendering) {
  const auto payoffs = [](const std::string& matrix) {
    const std::string keys =
        "game: stag_hunt, objectives: [\"P < 0.1 [F hare_0]\", default], matrix: {" + matrix + "}";
    const v1::Config config = ParseConfig(ConfigToYaml(Parse(keys).value())).value();
    const TemporalGame game = MakeSetup(config.temporal()).value().game;
    EXPECT_EQ(game.objectives()[0].ToString(), "P < 0.1 [F hare_0]");
    EpisodeState episode = game.Start(0);
    return game.Step(episode, std::array{0, 1}).shaped;
  };
  EXPECT_THAT(payoffs(""), ElementsAre(3, 0, 0, 0));
  EXPECT_THAT(payoffs("row_payoffs: [[1, 2.5], [-3, 4]]"), ElementsAre(2.5, -3, 0, 0));
  EXPECT_THAT(payoffs("column_payoffs: [[5, 6], [7, 8]]"), ElementsAre(3, 6, 0, 0));
  const TemporalGame pennies =
      SetupOf("game: matching_pennies, matrix: {row_payoffs: [[2, -1], [-1, 1]]}").game;
  EpisodeState episode = pennies.Start(0);
  EXPECT_THAT(pennies.Step(episode, std::array{0, 0}).shaped, ElementsAre(2, -1, 0, 0));
}

TEST(TemporalRecords, ReplayInEveryWorldAndAnyChangeIsNoticed) {
  for (const std::string& name : ShippedWorlds()) {
    const temporal::Setup setup = SetupOf("horizon: 30, game: " + name);

    v1::GameRecord record;
    PlayAndRecord(setup, {}, 7, record);
    EXPECT_THAT(DescribeRecord(setup.game, setup.scored, record).value()["moves"],
                SizeIs(record.actions_size() / setup.game.agents()));
    for (const auto& change : std::vector<std::function<void(v1::GameRecord&)>>{
             [](auto& game) { game.mutable_actions()->RemoveLast(); },
             [](auto& game) { game.add_actions(0); }, [](auto& game) { game.set_actions(0, 9); },
             [](auto& game) { game.set_scores(1, 0.125); },
             [](auto& game) { game.set_returns(0, 2); },
             [](auto& game) { game.set_outcome("draw"); }}) {
      v1::GameRecord changed = record;
      change(changed);
      EXPECT_THAT(DescribeRecord(setup.game, setup.scored, changed),
                  Fails(Code::kDataLoss, "game 0"))
          << name;
    }
  }
}

TEST(Satisfaction, JointIntervalsAreWiderAndExclusiveObjectivesAreFlagged) {
  v1::SatisfactionResult result;
  for (const int count : {57, 143, 798, 2}) result.add_patterns(count);
  result.add_agents();
  result.add_agents();
  const Json report = Certify(MakeTemporalGame("classic_2"), result, 0.05);
  const Json& guard = report["agents"][0];
  EXPECT_EQ(guard["probability"], 0.145);
  EXPECT_NEAR(guard["low"], 0.145 - 0.04295, 1e-5);
  EXPECT_NEAR(guard["joint"]["margin"], 0.045 - 0.04681, 1e-5);
  EXPECT_EQ(guard["certified"], true);
  EXPECT_EQ(guard["joint"]["certified"], false);
  EXPECT_EQ(report["agents"][1]["joint"]["certified"], true);
  EXPECT_EQ(guard["uniform_among_uniform"]["low"], 0);
  EXPECT_EQ(report["jointly_certified"], false);
  EXPECT_EQ(report["patterns"]["10"], 143);
  EXPECT_EQ(Dump(report["inconsistencies"]), R"([{"agents":[0,1],"episodes":2}])");
}

}  // namespace
}  // namespace agon::temporal
