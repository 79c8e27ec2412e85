// Drives the plan with made-up results.

#include "methods/alphazero/plan.h"

#include <set>

#include "absl/strings/str_join.h"
#include "games/registry.h"
#include "math/simd.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/alphazero/training_cost.h"
#include "nn/residual_network.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"

namespace agon::alphazero {
namespace {

class AlphaZeroPlanTest : public testing::Test {
 protected:
  AlphaZeroPlanTest() { Configure({}); }

  void Configure(const Words& overrides) {
    *run_.mutable_config() = ShippedConfig("smoke/connect_four", overrides);
  }

  std::vector<v1::TaskSpec> Tasks() const { return plan_.Tasks({run_, 0}, state_).value(); }
  Standing Describe() const { return plan_.Describe({run_, 0}, state_).value(); }

  // Model N is the one trained through generation N.
  std::string Answer(const v1::TaskSpec& spec, std::set<std::string>& work) {
    if (spec.kind() == kSelfPlay) {
      const auto task = Unpack<v1::SelfPlayTask>(spec.payload()).value();
      work.insert(absl::StrCat("play ", task.generation(), " with ", task.model()));
      EXPECT_EQ(task.first_game(), std::exchange(games_, games_ + task.games()));
      v1::SelfPlayResult result;
      result.set_positions(int64_t{10} * task.games());
      for (int i = 0; i < task.games(); ++i) result.add_fingerprints(collapsed_ ? 1 : games_ + i);
      return result.SerializeAsString();
    }
    if (spec.kind() == kMatch) {
      const auto task = Unpack<v1::MatchTask>(spec.payload()).value();
      work.insert("evaluate " + task.model());
      v1::MatchResult result;
      for (int first = 0; first < task.games(); first += 2) {
        v1::MatchResult::Rotation& pair = *result.add_rotations();
        for (const int game : {first, first + 1}) {
          pair.add_results(match_return_);
          pair.add_fingerprints(game);
        }
      }
      return result.SerializeAsString();
    }
    v1::PublishedModel model;
    model.set_precision(precision_);
    model.set_artifact("0");
    model.set_uniform_loss(2);
    model.set_policy_loss(policy_loss_);
    model.set_value_loss(0.5);
    if (spec.kind() == kTrain) {
      training_.push_back(Unpack<v1::TrainTask>(spec.payload()).value());
      model.set_artifact(absl::StrCat(training_.back().generation()));
      const int64_t limit = training_.back().first_step() + most_steps_;
      if (limit < training_.back().end_step()) model.set_early_end_step(limit);
    }
    work.insert("make " + model.artifact());
    return model.SerializeAsString();
  }

  void ExpectToComeTrue(const std::vector<v1::TaskSpec>& early) {
    const std::vector<v1::TaskSpec> open = Tasks();
    for (size_t i = 0; i < early.size(); ++i) {
      if (early[i].kind().empty()) continue;
      EXPECT_TRUE(early[i].SerializeAsString() == open.at(i).SerializeAsString());
      ++early_tasks_;
    }
  }

  // Runs to the end, and describes each stage.
  Words Finish() {
    Words stages;
    for (auto tasks = Tasks(); !tasks.empty(); tasks = Tasks()) {
      std::set<std::string> work;
      std::vector<v1::TaskResult> results(tasks.size());
      for (size_t i = 0; i < tasks.size(); ++i) results[i].set_payload(Answer(tasks[i], work));
      const bool trains = tasks[0].role() == v1::ROLE_LEARNER;
      const auto early =
          plan_.EarlyTasks({run_, 0}, state_, trains ? results.data() : nullptr).value();
      if (trains) {
        EXPECT_THAT(plan_.EarlyTasks({run_, 0}, state_, nullptr).value(), IsEmpty());
      }
      const Transition next = plan_.Advance({run_, 0}, state_, results).value();
      state_ = next.state;
      ExpectToComeTrue(early);
      for (const v1::ViewStep& view : next.views) links_[Path(view.path()).stem()] = view.link();
      stages.push_back(absl::StrJoin(work, ", "));
    }
    return stages;
  }

  GenerationPlan plan_;
  v1::RunRecord run_;
  std::string state_;
  int match_return_ = 1;
  int64_t most_steps_ = 1000;
  bool collapsed_ = false;
  double policy_loss_ = 1;
  std::string precision_ = "int8";
  int64_t games_ = 0;
  int early_tasks_ = 0;
  std::vector<v1::TrainTask> training_;
  std::map<std::string, std::string> links_;
};

TEST_F(AlphaZeroPlanTest, PlaysOneGenerationWhileItTrainsOnTheLast) {
  EXPECT_THAT(Finish(), ElementsAre("make 0", "evaluate 0, play 1 with 0", "make 1, play 2 with 0",
                                    "make 2, play 3 with 1", "evaluate 2, make 3", "evaluate 3"));
  // All the self-play but the first generation's was known a stage ahead.
  EXPECT_EQ(early_tasks_, 2 * 4);
  EXPECT_EQ(links_, (std::map<std::string, std::string>{{"best", "3"},
                                                        {"latest", "3"},
                                                        {"previous", "2"},
                                                        {"generation-0", "0"},
                                                        {"generation-2", "2"}}));
}

TEST_F(AlphaZeroPlanTest, AnExtensionBeginsWithTheFinalModelAndNeverWidensTheWindowBack) {
  Finish();
  const int64_t needed = Describe().first_needed_game;
  EXPECT_GT(needed, 0);
  Configure({"alphazero.generations=5", "alphazero.training.window_games=1000"});
  EXPECT_THAT(Finish(), ElementsAre("play 4 with 3", "make 4, play 5 with 3", "evaluate 4, make 5",
                                    "evaluate 5"));
  EXPECT_EQ(training_.back().first_game(), needed);
}

TEST_F(AlphaZeroPlanTest, TheWindowAndTheGamesThatMustBeKeptStopGrowing) {
  const auto window_after = [&](const std::string& generations) {
    Configure({"alphazero.generations=" + generations});
    Finish();
    EXPECT_EQ(Describe().first_needed_game, training_.back().first_game());
    return training_.back().end_game() - training_.back().first_game();
  };
  const int64_t young = window_after("20");
  const int64_t grown = window_after("200");
  EXPECT_GT(grown, young);
  EXPECT_EQ(window_after("1000"), grown);
}

TEST_F(AlphaZeroPlanTest, TrainingGoesOnFromWhereALearnerCutItsTaskShort) {
  most_steps_ = 7;
  Configure({"alphazero.generations=1"});
  Finish();
  std::vector<int64_t> first_steps;
  first_steps.reserve(training_.size());
  for (const v1::TrainTask& task : training_) first_steps.push_back(task.first_step());
  EXPECT_EQ(training_.back().steps(), 20);
  EXPECT_THAT(first_steps, ElementsAre(0, 7, 14));
}

TEST_F(AlphaZeroPlanTest, LostMatchesPromoteNobody) {
  match_return_ = -1;
  Finish();
  EXPECT_EQ(links_["best"], "0");
  EXPECT_THAT(Describe().keep, ElementsAre("3", "2", "0"));
}

TEST_F(AlphaZeroPlanTest, ADrawnMatchPromotesOnlyTheLastModel) {
  match_return_ = 0;
  Finish();
  EXPECT_EQ(links_["best"], "3");
}

TEST_F(AlphaZeroPlanTest, TheRateHoldsAndThenFallsToZero) {
  Configure({"alphazero.generations=4", "alphazero.training.learning_rate=1"});
  Finish();
  std::vector<double> rates;
  for (const v1::TrainTask& task : training_) {
    rates.insert(rates.end(), {task.first_learning_rate(), task.end_learning_rate()});
  }
  EXPECT_THAT(rates, ElementsAre(1, 1, 1, 1, 1, 0.5, 0.5, 0));
}

TEST_F(AlphaZeroPlanTest, WarnsOfCollapseAndOfFp32) {
  Finish();
  EXPECT_THAT(Describe().warnings, IsEmpty());
  collapsed_ = true;
  precision_ = "fp32";
  Configure({"alphazero.generations=4"});
  Finish();
  EXPECT_THAT(Describe().warnings,
              ElementsAre(HasSubstr("served in fp32"), HasSubstr("collapsed")));
}

TEST_F(AlphaZeroPlanTest, GenerationsGrowToTheirFullSize) {
  Configure({"alphazero.self_play.initial_games=10"});
  Finish();
  EXPECT_EQ(games_, 10 + 21 + 32);
}

TEST_F(AlphaZeroPlanTest, TheLadderRisesPastTheFixedOpponentsAndAFlatOneIsAStall) {
  const auto elo_after = [&](const std::string& generations) {
    Configure({"alphazero.evaluation.ladder_games=20", "alphazero.evaluation.opponent_games=0",
               "alphazero.generations=" + generations});
    Finish();
    return Describe().figures.at("ladder_elo").get<double>();
  };
  const double early = elo_after("4");
  EXPECT_GT(early, 500);
  const double late = elo_after("8");
  EXPECT_GT(late, early + 500);
  EXPECT_THAT(Describe().summary, HasSubstr("over generation 0"));
  EXPECT_THAT(Describe().warnings, IsEmpty());
  match_return_ = 0;
  EXPECT_NEAR(elo_after("18"), late, 1);
  EXPECT_THAT(Describe().warnings, ElementsAre(HasSubstr("learning has stopped")));
}

TEST_F(AlphaZeroPlanTest, AUniformPolicyIsBlamedOnARateThatIsTooLow) {
  policy_loss_ = 1.99;
  Finish();
  EXPECT_THAT(Describe().warnings, IsEmpty());
  Configure({"alphazero.generations=4", "alphazero.training.learning_rate=1e-7"});
  Finish();
  EXPECT_THAT(Describe().warnings,
              ElementsAre(AllOf(HasSubstr("nearly uniform"), HasSubstr("too low"))));
}

TEST_F(AlphaZeroPlanTest, ItsStateDoesNotGrowWithTheRun) {
  Configure({"alphazero.evaluation.ladder_games=8"});
  Finish();
  const size_t early = state_.size();
  Configure({"alphazero.generations=1000", "alphazero.evaluation.ladder_games=8"});
  Finish();
  EXPECT_LT(state_.size(), early + 32);
}

TEST(TrainingCost, TheLargerAStepTheFewerOfThemInATask) {
  const auto go = LoadGame("go(size=19)").value();
  EXPECT_EQ(
      MostStepsPerTask(ResidualNetwork(go->info(), {20, 256, 4, 256}), 4096, /*on_gpu=*/false), 1);
  EXPECT_THAT(
      MostStepsPerTask(ResidualNetwork(go->info(), {20, 256, 4, 256}), 4096, /*on_gpu=*/true),
      AllOf(testing::Gt(10), testing::Lt(100)));
  EXPECT_EQ(MostStepsPerTask(ResidualNetwork(go->info(), {1, 1, 1, 1}), 1, /*on_gpu=*/true),
            10'000);
}

TEST(TrainingCost, ActivationsTakeHalfInBf16AndNoneOfTheHostsMemoryOnAGpu) {
  const auto go = LoadGame("go(size=19)").value();
  const Graph graph = ResidualNetwork(go->info(), {40, 256, 4, 256});
  const auto gibibytes = [&](const char* precision, bool on_gpu) {
    v1::TrainingConfig training;
    training.set_precision(precision);
    training.set_batch_size(1 << 28);
    const std::string refusal(CheckBatchFits(go->info(), graph, training, on_gpu).message());
    return std::stod(refusal.substr(refusal.find("about ") + 6));
  };
  EXPECT_NEAR(gibibytes("bf16", false) / gibibytes("fp32", false), CpuHasBf16() ? 0.5 : 1, 0.01);
  EXPECT_LT(gibibytes("fp32", true), gibibytes("fp32", false) / 100);
}

}  // namespace
}  // namespace agon::alphazero
