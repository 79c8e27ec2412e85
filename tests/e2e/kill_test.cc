// Real processes, killed with SIGKILL.

#include <csignal>
#include <set>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/stop.h"
#include "tests/e2e/cli_fixture.h"

namespace agon {
namespace {

class KillTest : public CliTest {
 protected:
  // Kills one of the launcher's children, waiting for it to be restarted if need be.
  static void KillDaemon(Program& launcher, const std::string& program, Rng& rng) {
    ASSERT_TRUE(Eventually([&] {
      const auto children = ChildrenOf(launcher.process().pid());
      const auto count = children.count(program);
      if (count == 0) return !launcher.running();
      const auto victim =
          std::next(children.lower_bound(program), static_cast<int>(rng.Below(count)));
      return kill(victim->second, SIGKILL) == 0;
    }));
    ASSERT_TRUE(launcher.running()) << launcher.err();
  }

  static void KillLauncher(Program& launcher) {
    const auto children = ChildrenOf(launcher.process().pid());
    launcher.process().Signal(SIGKILL);
    ASSERT_EQ(launcher.Wait().status, 128 + SIGKILL) << launcher.err();
    for (const auto& [name, pid] : children) {
      EXPECT_TRUE(Eventually([&] { return !IsAlive(pid); })) << name << " was left behind";
    }
  }

  // Trains a calm run with one worker, and a stormy one with three, in which every process is
  // killed `rounds` times. The kills are spread evenly over `share` of the stages.
  void ExpectKillsToChangeNothing(const std::string& name, const Words& config, int rounds,
                                  double share);
};

// --gtest_shuffle --gtest_repeat=N gives other orders and moments.
void KillTest::ExpectKillsToChangeNothing(const std::string& name, const Words& config, int rounds,
                                          double share) {
  const absl::Time start = SteadyNow();
  Output(Train("calm", config, name));
  const absl::Duration stage_time = (SteadyNow() - start) / Stages("calm");

  Rng rng(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  Words victims;
  for (int round = 0; round < rounds; ++round) {
    for (const char* program : {"agon", "agon-coordinator", "agon-replay-store",
                                "agon-self-play-worker", "agon-learner"}) {
      victims.insert(victims.begin() + static_cast<int>(rng.Below(victims.size() + 1)), program);
    }
  }
  Words train = Train("stormy", config, name);
  train.emplace_back("--workers=3");
  auto launcher = std::make_unique<Program>(Command(train));
  std::set<std::string> acknowledged;
  for (int i = 0; i < std::ssize(victims); ++i) {
    // Every other kill follows the last at once, and so lands in the recovery.
    ASSERT_TRUE(WaitForStages("stormy", 1 + static_cast<int>(share * Stages("calm")) * (i - i % 2) /
                                                static_cast<int>(victims.size())))
        << launcher->err();
    absl::SleepFor(stage_time * rng.Uniform());
    if (victims[i] != "agon") {
      ASSERT_NO_FATAL_FAILURE(KillDaemon(*launcher, victims[i], rng));
      continue;
    }
    ASSERT_NO_FATAL_FAILURE(KillLauncher(*launcher));
    Output({"verify", "stormy"});
    acknowledged.merge(std::set<std::string>(absl::StrSplit(Output({"games", "stormy"}), '\n')));
    launcher = std::make_unique<Program>(Command({"resume", "stormy", "--workers=3"}));
  }
  ASSERT_THAT(launcher->Wait(), Exits(0, ""));

  EXPECT_EQ(Checkpoints("stormy"), Checkpoints("calm"));
  const std::string games = Output({"games", "stormy"});
  EXPECT_TRUE(games == Output({"games", "calm"}));
  EXPECT_TRUE(
      std::ranges::includes(std::set<std::string>(absl::StrSplit(games, '\n')), acknowledged));
  EXPECT_EQ(Stages("stormy"), Stages("calm"));
  Output({"verify", "stormy"});
  const auto outcome = [&](const char* run_id) {
    Json result = Json::parse(ReadFile(data_ / run_id / "result.json").value());
    result.erase("timings");
    result.erase("trial_timings");
    return result;
  };
  EXPECT_EQ(outcome("stormy"), outcome("calm"));
}

TEST_F(KillTest, KillingEveryProcessAtRandomChangesNothing) {
  ExpectKillsToChangeNothing("connect_four", {"alphazero.generations=60", "checkpoint_every=7"}, 4,
                             0.7);
  EXPECT_THAT(JsonLines(Output({"games", "stormy"})), SizeIs(60 * 32));
}

TEST_F(KillTest, NorDoesItInCfrItsMeasurementsOrItsRetry) {
  ExpectKillsToChangeNothing(
      "leduc_poker",
      {"equilibrium.cfr={iterations: 40000, iterations_per_generation: 1000}",
       "nashconv_auto_resume=true", "nashconv_auto_resume_threshold=0"},
      2, 0.7);
}

TEST_F(KillTest, NorDoesItInTemporalTrainingItsBestResponsesOrItsRetry) {
  ExpectKillsToChangeNothing(
      "classic_2",
      {"temporal={trainer: iql, total_timesteps: 40960, updates_per_generation: 8}",
       "temporal.best_response_fraction=0.5", "nashconv={mode: sampled, episodes: 2000}",
       "nashconv_auto_resume_threshold=0", "nashconv_auto_resume_step_fraction=1.5"},
      4, 0.85);
  // The first pass and its measurement, and then the retry and its own.
  EXPECT_EQ(Stages("stormy"), (20 + 10 + 1) + (30 + 10 + 1) + 1);
  EXPECT_THAT(JsonLines(Output({"games", "stormy"})), SizeIs(3 * 32));
}

TEST_F(KillTest, NorInCoevolutionsBlocksItsBestResponsesOrItsRetry) {
  ExpectKillsToChangeNothing(
      "coevolution",
      {"coevolution={generation_pairs: 6, hall_of_fame: {size: 2, panel_episodes: 5}}",
       "coevolution={probe: {predator: true}, predator: {learn_episodes: 1}}",
       "coevolution.predator.start=null",
       "coevolution.bundle=" + SourcePath("configs/bundles/prey").string(), "calculate_conv=true",
       "nashconv.episodes=20", "nashconv_auto_resume=true", "nashconv_auto_resume_threshold=0",
       "nashconv_auto_resume_step_fraction=0.5"},
      4, 0.85);
  for (const char* file :
       {"prey/lineage.csv", "predator/lineage.csv", "champion_history.json", "probes.csv"}) {
    EXPECT_EQ(ReadFile(data_ / "stormy" / file).value(), ReadFile(data_ / "calm" / file).value());
  }
  const std::string lineage = ReadFile(data_ / "stormy/prey/lineage.csv").value();
  EXPECT_EQ(std::ranges::count(lineage, '\n'), 1 + (6 + 3) * 2 * 4);
}

TEST_F(KillTest, ARunKilledBeforeItsFirstStepResumesWhateverItsMetricsFileHolds) {
  Output(Train("calm"));
  Program launcher(Command(Train("early")));
  ASSERT_TRUE(Eventually([&] { return Exists(data_ / "early"); }));
  KillLauncher(launcher);
  EXPECT_EQ(Status("early")["state"], "stopped");
  ASSERT_OK(ReplaceFile(data_ / "early/metrics.jsonl", "{\"stage\": 0, \"se"));
  Output({"resume", "early"});
  EXPECT_EQ(Checkpoints("early"), Checkpoints("calm"));
  EXPECT_THAT(JsonLines(ReadFile(data_ / "early/metrics.jsonl").value()), SizeIs(Stages("calm")));
}

TEST_F(KillTest, ATaskThatKeepsKillingItsProcessFailsTheRunWithTheReason) {
  Program launcher(Command(
      Train("run", {"tasks.max_lost_leases=2",
                    "alphazero.training={samples_per_position: 1000, steps_per_task: 1e6}"})));
  Rng rng(1);
  for (int attempt = 1; attempt <= 2; ++attempt) {
    ASSERT_TRUE(WaitForStages("run", 2));
    ASSERT_TRUE(Eventually([&] {
      const Json tasks = Status("run")["tasks"];
      return !tasks.empty() && tasks[0]["kind"] == "alphazero.train" &&
             tasks[0]["attempts"] == attempt;
    }));
    KillDaemon(launcher, "agon-learner", rng);
  }
  EXPECT_THAT(launcher.Wait(), Exits(1, "failed 2 times: learner died"));
  Output({"resume", "run", "--set", "alphazero.training.samples_per_position=1"});
}

}  // namespace
}  // namespace agon
