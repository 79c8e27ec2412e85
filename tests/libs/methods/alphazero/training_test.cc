#include "games/moves.h"
#include "nn/cpu/cpu_network.h"
#include "search/search.h"
#include "tests/support/training_fixture.h"

namespace agon {
namespace {

class AlphaZeroTest : public TrainingTest {
 protected:
  // The first and last results against `random`.
  std::pair<Json, Json> Progress(const std::string& run_id) {
    std::vector<Json> rows = cluster_.Metrics(run_id);
    std::erase_if(rows, [](const Json& row) { return !row.contains("evaluation"); });
    const auto score = [](const Json& row) { return row["evaluation"]["opponents"]["random"]; };
    return {score(rows.front()), score(rows.back())};
  }
};

// Over every sequence of the opponent's moves.
int CountLosses(const Game& game, const State& state, Player seat, Evaluator& network,
                int simulations) {
  if (const std::optional<Outcome> end = state.outcome()) return end->ReturnFor(seat) < 0 ? 1 : 0;
  std::vector<Action> actions;
  state.LegalActions(actions);
  if (state.mover() == seat) actions = {SearchAlone(game, state, network, {simulations}).best};
  int losses = 0;
  for (const Action action : actions) {
    const std::unique_ptr<State> next = state.Clone();
    next->Play(action);
    losses += CountLosses(game, *next, seat, network, simulations);
  }
  return losses;
}

TEST_F(AlphaZeroTest, TheTicTacToePresetLearnsTheGame) {
  ASSERT_EQ(Train("run", ShippedConfig("tic_tac_toe")).state(), "finished");
  const auto [before, after] = Progress("run");
  EXPECT_GT(after["low"], before["high"]);
  // Uniform play has 1.92.
  EXPECT_LT(Result("run")["nash_runs"][0]["nashconv"], 0.5);

  const BoardModel best = ParseBoardModel(Bytes("run", "best")).value();
  const Game& game = *best.game;
  EXPECT_EQ(best.precision(), Precision::kInt8);
  CpuNetwork network(best);
  // With so little search, it is the training that keeps it from losing.
  for (const int simulations : {16, 600}) {
    for (const Player seat : {0, 1}) {
      EXPECT_EQ(CountLosses(game, *game.NewState(), seat, network, simulations), 0);
    }
  }
  CpuNetwork untrained(ParseBoardModel(Bytes("run", "generation-0")).value());
  EXPECT_GT(CountLosses(game, *game.NewState(), 1, untrained, 16), 0);

  for (const char* win_in_one : {"a1 a2 b1 b2", "a1 a2 b1 b2 c3"}) {
    const auto state = ReplayMoves(game, win_in_one).value();
    EXPECT_GT(SearchAlone(game, *state, network, {.simulations = 0}).value, 0.8) << win_in_one;
  }
}

TEST_F(AlphaZeroTest, WithALearningRateOfZeroThereIsNoProgress) {
  ASSERT_EQ(Train("run", ShippedConfig("tic_tac_toe", {"alphazero.generations=2",
                                                       "alphazero.training.learning_rate=0"}))
                .state(),
            "finished");
  const auto [before, after] = Progress("run");
  EXPECT_LT(after["low"], before["high"]);
  EXPECT_EQ(ParseBoardModel(Bytes("run", "latest")).value().weights.at("output.weight"),
            ParseBoardModel(Bytes("run", "generation-0")).value().weights.at("output.weight"));
}

TEST_F(AlphaZeroTest, ADivergedModelIsNeverPublishedAndTheRunCanGoOn) {
  const v1::RunStatus status =
      Train("run", ShippedConfig("smoke/connect_four", {"alphazero.training.learning_rate=1e6"}));
  EXPECT_EQ(status.state(), "failed");
  EXPECT_THAT(status.reason(), HasSubstr("training diverged"));
  EXPECT_TRUE(Bytes("run", "latest") == Bytes("run", "generation-0"));

  ASSERT_OK(cluster_.Resume("run", Words{"alphazero.training.learning_rate=null"}));
  EXPECT_EQ(cluster_.WaitForEnd("run").state(), "finished");
  Train("sound", ShippedConfig("smoke/connect_four"));
  EXPECT_TRUE(Bytes("run", "latest") == Bytes("sound", "latest"));
}

TEST_F(AlphaZeroTest, DivergenceIsCaughtWhileTheNumbersAreStillFinite) {
  EXPECT_THAT(
      Train("run", ShippedConfig("smoke/tic_tac_toe", {"alphazero.training.learning_rate=100"}))
          .reason(),
      HasSubstr("training diverged (the policy loss is"));
}

TEST_F(AlphaZeroTest, WhereTheChainOfTrainingTasksIsCutChangesNothing) {
  Train("whole", ShippedConfig("smoke/tic_tac_toe"));
  Train("cut", ShippedConfig("smoke/tic_tac_toe", {"alphazero.training.steps_per_task=3"}));
  EXPECT_GT(cluster_.Metrics("cut").size(), cluster_.Metrics("whole").size() + 3);
  for (const char* name : {"latest", "previous", "best"}) {
    EXPECT_TRUE(Bytes("cut", name) == Bytes("whole", name)) << name;
  }
}

TEST_F(AlphaZeroTest, ALearnerNeverTrainsARestoredRunOnGamesFromBeforeTheRestore) {
  const auto extend = [&](const std::string& run_id, const std::string& change) {
    ASSERT_OK(cluster_.Resume(run_id, Words{"alphazero.generations=4", change}));
    ASSERT_EQ(cluster_.WaitForEnd(run_id).state(), "finished");
  };
  for (const char* run_id : {"run", "control"}) Train(run_id, ShippedConfig("smoke/tic_tac_toe"));
  const TempDir backup;
  std::filesystem::copy(cluster_.data() / "run", backup / "run",
                        std::filesystem::copy_options::recursive);
  extend("run", "alphazero.search.simulations=40");
  ASSERT_OK(cluster_.store().DeleteRun("run"));
  ASSERT_OK(Rename(backup / "run", cluster_.data() / "run"));
  for (const char* run_id : {"run", "control"}) extend(run_id, "seed=42");
  EXPECT_TRUE(Bytes("run", "latest") == Bytes("control", "latest"));
}

TEST_F(AlphaZeroTest, SelfPlayWithoutRandomnessRaisesAWarning) {
  const Words greedy = {
      "alphazero.self_play={max_opening_moves: 0, noise_weight: 0, temperature: 0, "
      "final_temperature: 0}"};
  EXPECT_THAT(Train("run", ShippedConfig("smoke/tic_tac_toe", greedy)).warnings(),
              Contains(HasSubstr("self-play has collapsed")));
}

TEST_F(AlphaZeroTest, TrainingOnSeveralThreadsIsReproducible) {
  const v1::Config config = ShippedConfig("smoke/connect_four", {"learner_threads=2"});
  for (const char* run_id : {"first", "second"}) Train(run_id, config);
  EXPECT_TRUE(Bytes("first", "latest") == Bytes("second", "latest"));
}

TEST_F(AlphaZeroTest, TrialKIsTheRunWithSeedPlusK) {
  Train("both", ShippedConfig("smoke/tic_tac_toe", {"num_runs=2"}));
  Train("second", ShippedConfig("smoke/tic_tac_toe", {"seed=43"}));
  EXPECT_TRUE(Bytes("both", "seed-43/latest") == Bytes("second", "latest"));
  EXPECT_FALSE(Bytes("both", "seed-42/latest") == Bytes("second", "latest"));
}

// Another value for each of the method's keys.
const std::map<std::string, std::string>& Changes() {
  static const std::map<std::string, std::string> kChanges = {
      {"game", "connect_four(rows=5)"},
      {"generations", "4"},
      {"network.blocks", "0"},
      {"network.channels", "8"},
      {"network.head_channels", "2"},
      {"network.hidden_units", "8"},
      {"search.simulations", "9"},
      {"search.initial_simulations", "4"},
      {"best_response_simulations", "32"},
      {"search.c_puct", "0.5"},
      {"search.first_play_reduction", "0"},
      {"self_play.games", "9"},
      {"self_play.games_per_task", "3"},
      {"self_play.max_opening_moves", "1"},
      {"self_play.noise_weight", "0"},
      {"self_play.noise_alpha", "0.1"},
      {"self_play.temperature", "0"},
      {"self_play.temperature_moves", "2"},
      {"self_play.final_temperature", "5"},
      {"self_play.gumbel_candidates", "4"},
      {"training.optimizer", "muon"},
      {"training.learning_rate", "0.1"},
      {"training.decay_fraction", "0"},
      {"training.weight_decay", "0"},
      {"training.batch_size", "16"},
      {"training.samples_per_position", "1"},
      {"training.value_weight", "0"},
      {"training.value_lambda", "1"},
      {"training.window_games", "1"},
      {"training.window_growth", "0"},
      {"training.window_generations", "1"},
      {"training.surprise_share", "0.5"},
      {"training.symmetries", "false"},
      {"training.steps_per_task", "9"},
      {"evaluation.every", "1"},
      {"evaluation.games", "14"},
      {"evaluation.promotion_margin", "1000"},
      {"evaluation.promotion_error_rate", "0.5"},
      {"evaluation.opponents", "[random]"},
      {"evaluation.opponent_games", "0"},
      {"evaluation.games_per_task", "2"},
      {"evaluation.simulations", "0"},
      {"evaluation.opening_moves", "1"}};
  return kChanges;
}

// The same for the keys that need a game with cells, points and owners.
const std::map<std::string, std::string>& ChangesInGo() {
  static const std::map<std::string, std::string> kChanges = {
      {"network.heads", "dense"},       {"search.score_weight", "0.9"},
      {"search.score_scale", "20"},     {"self_play.gumbel_least_spread", "0.02"},
      {"self_play.initial_games", "4"}, {"training.ownership_weight", "5"},
      {"evaluation.ladder_games", "4"}};
  return kChanges;
}

TEST_F(AlphaZeroTest, ARetryTrainsOnItsOwnGamesAndReplacesTheCheckpointOnce) {
  Train("plain", ShippedConfig("smoke/tic_tac_toe", {"calculate_conv=true", "nashconv.mode=sampled",
                                                     "nashconv.episodes=1000"}));
  Train("run",
        ShippedConfig("smoke/tic_tac_toe", {"calculate_conv=true", "nashconv_auto_resume=true",
                                            "nashconv_auto_resume_step_fraction=0.7",
                                            "alphazero.training.window_growth=1"}));
  const Json event = Result("run")["auto_resume_events"][0];
  EXPECT_EQ(event["algorithm"], "alphazero");
  EXPECT_EQ(event["original_steps"], 96);
  EXPECT_EQ(event["extra_steps"], 64);
  EXPECT_EQ(event["mode"], "exact");
  const Json sampled = Result("plain")["nash_runs"][0];
  EXPECT_GT(sampled["nashconv"], 1.5);

  EXPECT_EQ(ParseBoardModel(Bytes("run", "previous")).value().generation, 3);
  const BoardModel latest = ParseBoardModel(Bytes("run", "latest")).value();
  EXPECT_EQ(latest.generation, 5);
  EXPECT_EQ(std::tuple(latest.history.seed, latest.history.total_steps, latest.history.extra_steps),
            std::tuple(42, 160, 64));
  std::vector<int> windows;
  for (const Json& row : cluster_.Metrics("run")) {
    if (row.contains("training")) windows.push_back(row["training"]["window_games"]);
  }
  EXPECT_THAT(windows, ElementsAre(32, 64, 96, 32, 64));

  ASSERT_OK(cluster_.Resume("plain", Words{"nashconv.mode=exact"}));
  cluster_.WaitForEnd("plain");
  EXPECT_LE(sampled["low"], Result("plain")["nash_runs"][0]["nashconv"]);

  // The budget counts the games that were played, not those that the config would now give.
  ASSERT_OK(cluster_.Resume("plain", Words{"alphazero={generations: 4, self_play: {games: 8}}",
                                           "nashconv_auto_resume=true"}));
  cluster_.WaitForEnd("plain");
  EXPECT_EQ(Result("plain")["auto_resume_events"][0]["original_steps"], 104);
  EXPECT_EQ(ParseBoardModel(Bytes("plain", "latest")).value().history.total_steps, 104 + 24);
}

TEST_F(AlphaZeroTest, EveryKeyOfTheMethodChangesTheRun) {
  const auto history = [&](const std::string& run_id, const std::string& change) {
    const Words overrides = {"alphazero.self_play={games: 16, games_per_task: 16}",
                             "alphazero.training.window_games=16",
                             "alphazero.training.precision=fp32",
                             "alphazero.evaluation.games=40",
                             "calculate_conv=true",
                             "nashconv={mode: sampled, episodes: 8}",
                             "alphazero.best_response_simulations=1",
                             change};
    return History(run_id, ShippedConfig("smoke/connect_four", overrides));
  };
  const std::string plain = history("plain", "seed=42");
  ASSERT_EQ(history("again", "seed=42"), plain);
  for (const std::string& key : KeysOf(*v1::AlphaZeroConfig::descriptor())) {
    // The first changes only the size of the batches, and the second only on some CPUs. Each has a
    // test of its own.
    if (key == "self_play.parallel_games" || key == "training.precision" ||
        key == "imported_games" || key == "training.import_epochs" || ChangesInGo().contains(key))
      continue;
    ASSERT_TRUE(Changes().contains(key)) << key;
    EXPECT_TRUE(history(key, absl::StrCat("alphazero.", key, "=", Changes().at(key))) != plain)
        << key;
  }
}

TEST_F(AlphaZeroTest, EveryKeyForCellsAndPointsChangesTheRun) {
  const auto history = [&](const std::string& run_id, const std::string& change) {
    return History(run_id,
                   ShippedConfig("smoke/go",
                                 {"alphazero.self_play={games: 8, gumbel_candidates: 4}",
                                  "alphazero.network.heads=cells",
                                  "alphazero.search={simulations: 8, score_weight: 0.5}", change}));
  };
  const std::string plain = history("plain", "seed=42");
  ASSERT_EQ(history("again", "seed=42"), plain);
  for (const auto& [key, value] : ChangesInGo()) {
    EXPECT_TRUE(history(key, absl::StrCat("alphazero.", key, "=", value)) != plain) << key;
  }
}

}  // namespace
}  // namespace agon
