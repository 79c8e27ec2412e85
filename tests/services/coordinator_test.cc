// The coordinator and the agents' loop, with a method whose tasks do what each test needs.

#include <atomic>

#include "absl/strings/str_join.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/test_cluster.h"

namespace agon {
namespace {

// Each stage has two tasks, and adds their results to the state. A closing task sees every state.
class CountingPlan final : public Plan {
 public:
  // With one game a task, a stage has that many, and they share 8 MiB.
  static std::vector<v1::TaskSpec> Stage(const Trial& trial) {
    const v1::SelfPlayConfig& self_play = trial.config().alphazero().self_play();
    if (self_play.games_per_task() > 1) return std::vector(2, Task(absl::StrCat(trial.index)));
    return std::vector(self_play.games(), Task(std::string((8 << 20) / self_play.games(), 'x')));
  }

  static v1::TaskSpec Task(const std::string& payload) {
    v1::TaskSpec task;
    task.set_kind("count");
    task.set_role(v1::ROLE_WORKER);
    task.set_payload(payload);
    return task;
  }

  absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                  const std::string& state) const override {
    if (std::ssize(state) / 2 == trial.config().alphazero().generations())
      return std::vector<v1::TaskSpec>();
    return Stage(trial);
  }
  absl::StatusOr<Transition> Advance(const Trial& /*trial*/, const std::string& state,
                                     std::span<const v1::TaskResult> results) const override {
    if (results[0].payload() == "!") throw std::logic_error("a bug in the plan");
    return Transition{state + results[0].payload() + results[1].payload()};
  }
  absl::StatusOr<Standing> Describe(const Trial& /*trial*/,
                                    const std::string& state) const override {
    return Standing{.done = std::ssize(state) / 2, .summary = state};
  }
  absl::StatusOr<std::vector<v1::TaskSpec>> ClosingTasks(
      const v1::RunRecord& /*run*/, std::span<const std::string> states) const override {
    return std::vector{Task(absl::StrJoin(states, "+"))};
  }
  absl::StatusOr<Json> Summarize(const v1::RunRecord& /*run*/,
                                 std::span<const std::string> /*states*/,
                                 std::span<const v1::TaskResult> results) const override {
    return Json{{"closing", results[0].payload()}};
  }
};

class Counting final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "stages"; }
  std::vector<ConfigFault> Validate(const v1::Config& /*config*/) const override { return {}; }
  std::vector<std::string> KnownRules() const override { return {"tic_tac_toe/1"}; }
  absl::StatusOr<std::string> Rules(const v1::Config& /*config*/) const override {
    return absl::StrCat("tic_tac_toe/", rules_version.load());
  }
  absl::Status CheckModel(const v1::Config& /*config*/, std::string_view /*bytes*/) const override {
    return absl::OkStatus();
  }
  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& /*config*/) const override {
    return GameReader();
  }

  std::atomic<int> rules_version = 1;

 private:
  CountingPlan plan_;
};

absl::StatusOr<TaskOutput> Echo(const TaskContext& context) {
  return TaskOutput{context.spec().payload()};
}

class CoordinatorTest : public testing::Test {
 protected:
  void Submit(const std::string& run_id, Words overrides = {}) {
    overrides.insert(overrides.begin(), {"device=cpu", "learner_threads=1"});
    ASSERT_OK(cluster_.Submit(run_id, ShippedConfig("smoke/tic_tac_toe", overrides)));
  }

  std::unique_ptr<Agent> Worker(const TaskHandler& handler, int slots = 1) {
    return cluster_.AddAgent(v1::ROLE_WORKER, {{"count", handler}}, slots);
  }

  // Holds each task until `release_` is set or the task is stopped.
  TaskHandler Held() {
    return [this](const TaskContext& context) -> absl::StatusOr<TaskOutput> {
      ++started_;
      Eventually([&] { return release_ || context.stop().stop_requested(); });
      if (release_) return Echo(context);
      ++stopped_;
      return absl::CancelledError("stopped");
    };
  }

  std::string Closing(const std::string& run_id) {
    EXPECT_EQ(cluster_.WaitForEnd(run_id).state(), "finished");
    return Json::parse(cluster_.store().ReadView(run_id, "result.json").value())["closing"];
  }

  Counting method_;
  Methods methods_{{{"alphazero", &method_}}};
  TestCluster cluster_{methods_};
  std::atomic<bool> release_ = false;
  std::atomic<int> started_ = 0;
  std::atomic<int> stopped_ = 0;
};

TEST_F(CoordinatorTest, TheClosingStageSeesEveryTrialAndRunsAgainAfterAnExtension) {
  const auto worker = Worker(Echo, 3);
  Submit("run", {"num_runs=2"});
  EXPECT_EQ(Closing("run"), "000000+111111");
  ASSERT_OK(cluster_.Resume("run", Words{"alphazero.generations=4"}));
  EXPECT_EQ(Closing("run"), "00000000+11111111");
}

TEST_F(CoordinatorTest, ATaskThatKeepsThrowingFailsOnlyItsTrial) {
  std::atomic<int> throws = 0;
  const auto worker = Worker([&](const TaskContext& context) {
    if (context.id().trial() == 0 && context.id().index() == 1 && ++throws <= 4) {
      throw std::runtime_error("bad \xff luck");
    }
    return Echo(context);
  });
  Submit("run", {"num_runs=2", "tasks.max_failures=4"});
  const v1::RunStatus status = cluster_.WaitForEnd("run");
  EXPECT_EQ(status.state(), "failed");
  EXPECT_THAT(status.reason(), HasSubstr("seed 42: count in stage 0 failed 4 times: bad"));
  EXPECT_EQ(status.trials(1).summary(), "111111");
  ASSERT_OK(cluster_.Resume("run"));
  EXPECT_EQ(Closing("run"), "000000+111111");
}

TEST_F(CoordinatorTest, APlanThatThrowsFailsOnlyItsRun) {
  const auto worker = Worker([](const TaskContext& context) {
    return context.id().run_id() == "bad" ? TaskOutput{"!"} : Echo(context);
  });
  Submit("bad");
  Submit("good");
  EXPECT_THAT(cluster_.WaitForEnd("bad").reason(), HasSubstr("a bug in the plan"));
  EXPECT_EQ(Closing("good"), "000000");
}

TEST_F(CoordinatorTest, ACoordinatorWithOtherRulesLeavesTheRunAlone) {
  Submit("run");
  method_.rules_version = 2;
  EXPECT_THAT(cluster_.Status("run").waiting_for(), ElementsAre(HasSubstr("tic_tac_toe/1")));
  EXPECT_THAT(cluster_.Resume("run"), Fails(Code::kFailedPrecondition, "tic_tac_toe/2"));
  // Each sweep looks at every run.
  Submit("later");
  const auto worker = Worker(Echo);
  ASSERT_TRUE(Eventually([&] { return !cluster_.Status("later").tasks().empty(); }));
  EXPECT_EQ(cluster_.Status("run").state(), "running");
  method_.rules_version = 1;
  EXPECT_EQ(Closing("run"), "000000");
}

TEST_F(CoordinatorTest, StatusSaysWhichAgentIsMissing) {
  const auto waits_for = [&](const auto& matcher) {
    return Eventually(
        [&] { return testing::Value(cluster_.Status("run").waiting_for(), matcher); });
  };
  Submit("run", {"device=cuda"});
  EXPECT_TRUE(
      waits_for(ElementsAre("a learner: none is connected", "a worker: none is connected")));
  const auto learner = cluster_.AddAgent(v1::ROLE_LEARNER, {});
  const auto unfit = cluster_.AddAgent(v1::ROLE_WORKER, {{"other", Echo}});
  EXPECT_TRUE(waits_for(ElementsAre("a worker that can run count for tic_tac_toe/1")));
  const auto worker = Worker(Held());
  EXPECT_TRUE(waits_for(ElementsAre("a learner with the device cuda")));
  EXPECT_THAT(cluster_.Status("run").not_reproducible(), ElementsAre(HasSubstr("GPU")));
}

TEST_F(CoordinatorTest, AWorkerUsesItsGpuAndStatusSaysSo) {
  const auto name_device = [](const TaskContext& context) {
    return TaskOutput{context.device().substr(5)};
  };
  const auto worker =
      cluster_.AddAgent(v1::ROLE_WORKER, {{"count", name_device}}, 1, nullptr, "cuda:7");
  Submit("run");
  EXPECT_EQ(Closing("run"), "7");
  EXPECT_THAT(cluster_.Status("run").not_reproducible(), ElementsAre(HasSubstr("worker on a GPU")));
}

TEST_F(CoordinatorTest, AnAgentThatStopsHandsItsLeaseBackWithoutBlame) {
  Submit("run", {"tasks={max_failures: 1, max_lost_leases: 1}"});
  for (int i = 1; i <= 3; ++i) {
    const auto worker = Worker(Held());
    ASSERT_TRUE(Eventually([&] { return started_ == i; }));
  }
  EXPECT_THAT(cluster_.Status("run").tasks(0).holders(), IsEmpty());
  const auto worker = Worker(Echo);
  EXPECT_EQ(Closing("run"), "000000");
}

TEST_F(CoordinatorTest, WorkInProgressSurvivesARestartOfTheCoordinator) {
  const auto worker = Worker(Held());
  Submit("run");
  ASSERT_TRUE(Eventually([&] { return started_ == 1; }));
  cluster_.RestartCoordinator();
  ASSERT_TRUE(Eventually([&] {
    const v1::RunStatus status = cluster_.Status("run");
    return !status.tasks().empty() && !status.tasks(0).holders().empty();
  }));
  release_ = true;
  EXPECT_EQ(Closing("run"), "000000");
  EXPECT_EQ(stopped_, 0);
}

TEST_F(CoordinatorTest, PausingStopsTheTasksInProgress) {
  const auto worker = Worker(Held(), 2);
  Submit("run");
  ASSERT_TRUE(Eventually([&] { return started_ == 2; }));
  ASSERT_OK(cluster_.admin().Pause("run"));
  EXPECT_TRUE(Eventually([&] { return stopped_ == 2; }));
  EXPECT_EQ(cluster_.Status("run").state(), "paused");
  release_ = true;
  ASSERT_OK(cluster_.Resume("run"));
  EXPECT_EQ(Closing("run"), "000000");
}

TEST_F(CoordinatorTest, TwoCoordinatorsCannotForkARun) {
  const TestCluster::Coordinator second(cluster_, "127.0.0.1:0");
  const auto one = Worker(Echo, 2);
  const auto other = cluster_.AddAgent(v1::ROLE_WORKER, {{"count", Echo}}, 2, &second);
  Submit("run", {"alphazero.generations=400"});
  EXPECT_EQ(Closing("run"), std::string(800, '0'));
  const std::vector<Json> rows = cluster_.Metrics("run");
  ASSERT_THAT(rows, SizeIs(400));
  for (size_t stage = 0; stage < rows.size(); ++stage) EXPECT_EQ(rows[stage]["stage"], stage);
}

TEST_F(CoordinatorTest, AShortRunIsNotStuckBehindALongOne) {
  const auto worker = Worker(Echo);
  Submit("long", {"alphazero.generations=1000000", "num_runs=20"});
  Submit("short");
  EXPECT_EQ(Closing("short"), "000000");
  EXPECT_EQ(cluster_.Status("long").state(), "running");
}

TEST_F(CoordinatorTest, AWorkerThatFailsEveryTaskFailsNoRunAndIsShownAsSick) {
  const auto sick = Worker(
      [](const TaskContext&) -> absl::StatusOr<TaskOutput> {
        throw std::runtime_error("bad memory");
      },
      4);
  const auto healthy = Worker([](const TaskContext& context) {
    absl::SleepFor(absl::Milliseconds(100));
    return Echo(context);
  });
  Submit("run", {"num_runs=2"});
  EXPECT_EQ(Closing("run"), "000000+111111");
  const v1::ListAgentsResponse listing = cluster_.Agents();
  EXPECT_THAT((Words{listing.agents(0).last_error(), listing.agents(1).last_error()}),
              testing::UnorderedElementsAre("", "bad memory"));
}

TEST_F(CoordinatorTest, AReportIsMadeWhileARunGoesOnAndIsNoPartOfItsStages) {
  const auto worker = Worker(Echo);
  Submit("run", {"alphazero.generations=1000000"});
  ASSERT_TRUE(Eventually([&] { return cluster_.store().ReadView("run", "report.html").ok(); }));
  for (const Json& row : cluster_.Metrics("run")) EXPECT_THAT(row["timings"], SizeIs(1));
}

TEST_F(CoordinatorTest, ARunFinishesWithoutAReportThatKeepsFailing) {
  const auto fail = [](const TaskContext&) { return absl::InternalError("no pictures"); };
  const auto worker = cluster_.AddAgent(v1::ROLE_WORKER, {{"count", Echo}, {"report", fail}});
  Submit("run", {"tasks.max_failures=1"});
  EXPECT_EQ(Closing("run"), "000000");
  EXPECT_THAT(cluster_.store().ReadView("run", "report.html"), Fails(Code::kNotFound, ""));
}

TEST_F(CoordinatorTest, OnlySomeOfManyLargeStagesAreOpenAtATime) {
  Submit("run", {"num_runs=100", "alphazero.self_play={games: 5000, games_per_task: 1}"});
  ASSERT_TRUE(Eventually([&] { return !cluster_.Status("run").tasks().empty(); }));
  EXPECT_LE(cluster_.Status("run").tasks_size(), 25'000);
  EXPECT_LE(cluster_.store().GetRun("run").value().trials_size(), 5);
}

TEST_F(CoordinatorTest, TrialsThatHadToWaitForRoomAllFinish) {
  const auto worker = Worker([](const TaskContext&) { return TaskOutput{"x"}; }, 4);
  Submit("run", {"num_runs=8", "alphazero.generations=2",
                 "alphazero.self_play={games: 130, games_per_task: 1}"});
  EXPECT_EQ(Closing("run"), "x");
  EXPECT_THAT(cluster_.Metrics("run"), SizeIs(16));
}

}  // namespace
}  // namespace agon
