#include "schedule/lease_table.h"

#include "tests/support/matchers.h"

namespace agon {
namespace {

absl::Time At(int64_t seconds) { return absl::FromUnixSeconds(seconds); }

v1::Agent Worker(const std::string& id) {
  v1::Agent agent;
  agent.set_id(id);
  agent.set_name(id);
  agent.set_role(v1::ROLE_WORKER);
  agent.add_task_kinds("play");
  agent.add_rules("game/1");
  agent.add_devices("cpu");
  return agent;
}

std::vector<v1::Task> Tasks(const std::string& run_id, int count) {
  std::vector<v1::Task> tasks(count);
  for (int index = 0; index < count; ++index) {
    tasks[index].mutable_id()->set_run_id(run_id);
    tasks[index].mutable_id()->set_index(index);
    tasks[index].mutable_spec()->set_kind("play");
    tasks[index].mutable_spec()->set_role(v1::ROLE_WORKER);
    tasks[index].mutable_spec()->set_rules("game/1");
  }
  return tasks;
}

class LeaseTableTest : public testing::Test {
 protected:
  LeaseTableTest() {
    limits_.set_max_failures(2);
    limits_.set_max_lost_leases(3);
    table_.SetTasks("run", Tasks("run", 1), limits_, At(0));
  }

  // Throws if there is none.
  v1::TaskId Take(const std::string& agent, int64_t time) {
    const std::optional<v1::Task> task = table_.Acquire(Worker(agent), At(time));
    if (!task) throw std::runtime_error("no task for " + agent);
    return task->id();
  }

  bool Idle(const std::string& agent, int64_t time) {
    return !table_.Acquire(Worker(agent), At(time));
  }

  v1::TaskLimits limits_;
  LeaseTable table_{absl::Seconds(10)};
};

TEST_F(LeaseTableTest, ExpiredLeaseGoesToTheNextAgent) {
  const v1::TaskId task = Take("a", 0);
  EXPECT_TRUE(table_.Renew(Worker("a"), task, At(8)));
  EXPECT_TRUE(Idle("b", 17));
  Take("b", 19);
  const v1::TaskStatus status = table_.Describe("run", At(21)).at(0);
  EXPECT_THAT(status.holders(), ElementsAre("b"));
  EXPECT_EQ(status.age_seconds(), 2);
  EXPECT_EQ(status.attempts(), 2);
  EXPECT_THAT(status.last_error(), HasSubstr("a died or fell silent"));
}

TEST_F(LeaseTableTest, AnAgentGetsOnlyWhatItCanRun) {
  std::vector<v1::Agent> unfit(3, Worker("a"));
  unfit[0].set_role(v1::ROLE_LEARNER);
  unfit[1].set_task_kinds(0, "other");
  unfit[2].set_rules(0, "game/2");
  for (const v1::Agent& agent : unfit) EXPECT_FALSE(table_.Acquire(agent, At(0)));

  std::vector<v1::Task> tasks = Tasks("gpu", 1);
  tasks[0].mutable_spec()->set_device("cuda");
  table_.RemoveRun("run");
  table_.SetTasks("gpu", tasks, limits_, At(0));
  v1::Agent agent = Worker("a");
  EXPECT_FALSE(table_.Acquire(agent, At(0)));
  agent.add_devices("cuda:1");
  EXPECT_TRUE(table_.Acquire(agent, At(0)));
}

TEST_F(LeaseTableTest, ATaskThatKeepsFailingIsGivenUp) {
  table_.Finish("a", Take("a", 0), "first", At(1));
  EXPECT_THAT(table_.TasksGivenUp("run", At(1)), IsEmpty());
  EXPECT_TRUE(Idle("a", 2));
  table_.Finish("a", Take("a", 3), "out of range", At(3));
  EXPECT_THAT(table_.TasksGivenUp("run", At(3)).at(0).reason, HasSubstr("2 times: out of range"));
  EXPECT_TRUE(Idle("b", 3));
}

TEST_F(LeaseTableTest, LostLeasesCountButThoseHandedBackDoNot) {
  for (int i = 0; i < 20; ++i) {
    Take("polite", 0);
    table_.HandBack("polite", At(0));
  }
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(table_.TasksGivenUp("run", At(0)), IsEmpty());
    Take("doomed", 0);
    table_.Lose("doomed", At(0));
  }
  EXPECT_THAT(table_.TasksGivenUp("run", At(0)), SizeIs(1));
}

TEST_F(LeaseTableTest, ATaskThatKillsItsProcessTakesNoOtherTaskDown) {
  table_.SetTasks("healthy", Tasks("healthy", 1), limits_, At(0));
  // Both slots fill, if they may. The healthy task finishes only if the other is not beside it.
  for (int restart = 0; restart < 10; ++restart) {
    const std::optional<v1::Task> first = table_.Acquire(Worker("a"), At(0));
    if (first && Idle("a", 0) && first->id().run_id() == "healthy")
      table_.Finish("a", first->id(), "", At(0));
    table_.Lose("a", At(0));
  }
  EXPECT_THAT(table_.TasksGivenUp("run", At(0)), SizeIs(1));
  EXPECT_THAT(table_.Unfinished("healthy"), IsEmpty());
}

TEST_F(LeaseTableTest, ALaggingTaskIsIssuedOnceMoreAndTheLoserIsToldToStop) {
  table_.SetTasks("run", Tasks("run", 2), limits_, At(0));
  const v1::TaskId slow = Take("slow", 0);
  table_.Finish("fast", Take("fast", 0), "", At(5));
  for (int time = 5; time <= 40; time += 5) {
    table_.Renew(Worker("slow"), slow, At(time));
    EXPECT_TRUE(Idle("fast", time));
  }
  EXPECT_TRUE(Idle("slow", 41));
  EXPECT_EQ(Take("fast", 41).index(), slow.index());
  EXPECT_TRUE(Idle("third", 42));
  table_.Finish("fast", slow, "", At(43));
  EXPECT_FALSE(table_.Renew(Worker("slow"), slow, At(44)));
}

TEST_F(LeaseTableTest, ARestartedTableAdoptsLeasesFromHeartbeats) {
  EXPECT_TRUE(table_.Renew(Worker("a"), Tasks("run", 1)[0].id(), At(0)));
  EXPECT_TRUE(Idle("b", 1));
}

TEST_F(LeaseTableTest, AFinishedTaskReturnsOnlyIfTheStoreLacksItsResult) {
  table_.Finish("a", Take("a", 0), "", At(5));
  table_.SetTasks("run", Tasks("run", 1), limits_, At(4));
  EXPECT_TRUE(Idle("a", 6));
  table_.SetTasks("run", Tasks("run", 1), limits_, At(6));
  EXPECT_FALSE(Idle("a", 6));
}

TEST_F(LeaseTableTest, RunsGetEqualSlots) {
  table_.SetTasks("run", Tasks("run", 100), limits_, At(0));
  table_.SetTasks("small", Tasks("small", 5), limits_, At(1));
  std::map<std::string, int> slots;
  for (int agent = 0; agent < 8; ++agent) ++slots[Take(std::to_string(agent), 2).run_id()];
  EXPECT_EQ(slots["small"], 4);
}

TEST_F(LeaseTableTest, RunsGetEqualTimeWhateverTheirTasksLengthAndTheirAge) {
  table_.SetTasks("run", Tasks("run", 500), limits_, At(0));
  std::map<std::string, int> seconds;
  for (int now = 0; now < 800;) {
    if (now == 400) {
      table_.SetTasks("late", Tasks("late", 500), limits_, At(now));
      seconds.clear();
    }
    const v1::TaskId task = Take("a", now);
    const int length = task.run_id() == "run" ? 8 : 1;
    seconds[task.run_id()] += length;
    table_.Finish("a", task, "", At(now += length));
  }
  EXPECT_NEAR(seconds["late"], 200, 16);
}

TEST_F(LeaseTableTest, SickAgentsCannotFailATaskThatAHealthyOneHasNotTried) {
  table_.SetTasks("run", Tasks("run", 3), limits_, At(0));
  table_.Finish("healthy", Take("healthy", 0), "", At(0));
  const v1::TaskId busy_with = Take("healthy", 0);
  for (int agent = 0; agent < 30; ++agent) {
    const std::string sick = std::to_string(agent);
    table_.Finish(sick, Take(sick, 1), "no memory", At(1));
  }
  EXPECT_TRUE(Idle("0", 8));
  EXPECT_THAT(table_.TasksGivenUp("run", At(8)), IsEmpty());
  EXPECT_EQ(table_.health().Find("0")->last_error, "no memory");
  table_.Finish("healthy", busy_with, "", At(9));
  EXPECT_EQ(Take("healthy", 9).index(), 2);
}

TEST_F(LeaseTableTest, ATaskThatFailsEverywhereIsGivenUpLongBeforeAllHaveTriedIt) {
  table_.RemoveRun("run");
  for (int agent = 0; agent < 500; ++agent) ASSERT_TRUE(Idle(std::to_string(agent), 0));
  table_.SetTasks("run", Tasks("run", 1), limits_, At(0));
  int tries = 0;
  for (; table_.TasksGivenUp("run", At(0)).empty(); ++tries) {
    table_.Finish(std::to_string(tries), Take(std::to_string(tries), 0), "a bug", At(0));
  }
  EXPECT_LT(tries, 25);
}

TEST_F(LeaseTableTest, AnAgentThatDiesOnATaskLeavesItToTheOthers) {
  Take("crashing", 0);
  EXPECT_TRUE(Idle("healthy", 0));
  table_.Lose("crashing", At(1));
  EXPECT_TRUE(Idle("crashing", 2));
  EXPECT_FALSE(Idle("healthy", 2));
}

}  // namespace
}  // namespace agon
