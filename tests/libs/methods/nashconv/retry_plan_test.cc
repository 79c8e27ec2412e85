// Drives the retry, around the temporal plan, with made-up results.

#include <set>

#include "methods/nashconv/estimates.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/task_kinds.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"

namespace agon::temporal {
namespace {

class RetryTest : public testing::Test {
 protected:
  void Configure(const Words& overrides) {
    *run_.mutable_config() =
        ParseConfig(
            "{calculate_conv: true, nashconv_auto_resume: true, temporal: {game: stag_hunt, "
            "total_timesteps: 1000, updates_per_generation: 1e9}}",
            overrides)
            .value();
  }

  const Plan& plan() const { return AllMethods().For(run_.config()).value()->plan(); }
  Standing Describe() const { return plan().Describe({run_, index_}, state_).value(); }
  Json Summary() const { return plan().Summarize(run_, std::vector{state_}, {}).value(); }

  // A model is named after its updates.
  std::string Answer(const v1::TaskSpec& spec) {
    if (spec.kind() == kExact) {
      v1::ExactResult exact;
      exact.add_values(0);
      exact.add_best_response_values(nashconv_.at(measurements_++));
      return exact.SerializeAsString();
    }
    if (spec.kind() == kSatisfaction) {
      v1::SatisfactionResult result;
      for (const int count : {0, 0, 0, 10}) result.add_patterns(count);
      result.add_agents();
      result.add_agents();
      return result.SerializeAsString();
    }
    training_.push_back(Unpack<v1::TemporalTrainTask>(spec.payload()).value());
    v1::TemporalTrainResult result;
    result.mutable_chain()->set_updates(training_.back().end_update());
    result.mutable_chain()->set_model(absl::StrCat(training_.back().end_update()));
    result.mutable_chain()->set_carry("carry");
    return result.SerializeAsString();
  }

  // Returns each stage's kind, with the model that is `latest` after it.
  Words Finish(size_t most_stages = 100) {
    Words stages;
    while (stages.size() < most_stages) {
      const auto tasks = plan().Tasks({run_, index_}, state_).value();
      if (tasks.empty()) break;
      std::vector<v1::TaskResult> results(tasks.size());
      for (size_t i = 0; i < tasks.size(); ++i) results[i].set_payload(Answer(tasks[i]));
      const Transition next = plan().Advance({run_, index_}, state_, results).value();
      state_ = next.state;
      for (const v1::ViewStep& view : next.views) links_[Path(view.path()).stem()] = view.link();
      for (const auto& [name, seconds] : next.timings) timings_.insert(name);
      stages.push_back(absl::StrCat(Path(tasks[0].kind()).extension().string().substr(1), " ",
                                    links_["latest"]));
    }
    return stages;
  }

  v1::RunRecord run_;
  int index_ = 0;
  std::string state_;
  std::vector<double> nashconv_ = {0.5, 0.75};
  int measurements_ = 0;
  std::vector<v1::TemporalTrainTask> training_;
  std::map<std::string, std::string> links_;
  std::set<std::string> timings_;
};

struct Row {
  int64_t requested;
  int batch;
  std::string fraction;
  int64_t updates, steps, cap, extra_updates, extra_steps, total_updates;
};

void PrintTo(const Row& row, std::ostream* out) { *out << row.requested << " at " << row.fraction; }

class RetryBudgetTest : public RetryTest, public testing::WithParamInterface<Row> {};

TEST_P(RetryBudgetTest, TakesWholeUpdatesWithinTheBudget) {
  const Row& row = GetParam();
  Configure({absl::StrCat("temporal={trainer: iql, num_envs: 1, total_timesteps: ", row.requested,
                          ", rollout_steps: ", row.batch, "}"),
             "nashconv_auto_resume_step_fraction=" + row.fraction});
  Finish();
  EXPECT_EQ(training_[0].total_updates(), row.updates);
  EXPECT_EQ(nashconv::ShareOf(row.steps, run_.config().nashconv_auto_resume_step_fraction()),
            row.cap);
  const Json event = Summary()["auto_resume_events"][0];
  EXPECT_EQ(event["original_steps"], row.steps);
  EXPECT_EQ(event["extra_updates"], row.extra_updates);
  EXPECT_EQ(event["extra_steps"], row.extra_steps);
  EXPECT_EQ(event["status"], row.extra_updates > 0 ? "resumed" : "skipped_no_budget");
  EXPECT_EQ(training_.back().total_updates(), row.total_updates);
  EXPECT_EQ(training_.back().extra_steps(), row.extra_steps);
  EXPECT_EQ(Describe().done, row.steps + row.extra_steps);
}

INSTANTIATE_TEST_SUITE_P(
    Table, RetryBudgetTest,
    testing::Values(Row{1'000'000, 256, ".25", 3907, 1'000'192, 250'048, 976, 249'856, 4883},
                    Row{1'500'000, 256, ".25", 5860, 1'500'160, 375'040, 1465, 375'040, 7325},
                    Row{200'000, 256, ".25", 782, 200'192, 50'048, 195, 49'920, 977},
                    Row{1000, 256, ".25", 4, 1024, 256, 1, 256, 5},
                    Row{768, 256, ".25", 3, 768, 192, 0, 0, 3},
                    Row{1000, 256, "0", 4, 1024, 0, 0, 0, 4},
                    Row{1000, 256, "1.5", 4, 1024, 1536, 6, 1536, 10},
                    Row{100, 1, ".29", 100, 100, 29, 29, 29, 129}));

TEST(RetryBudget, EveryDecimalFractionIsTakenAsWritten) {
  for (int thousandths = 0; thousandths < 3000; ++thousandths) {
    ASSERT_EQ(nashconv::ShareOf(7000, thousandths / 1000.0), 7 * thousandths);
  }
  EXPECT_EQ(nashconv::ShareOf(100'000'000, 2.9e-7), 29);
  EXPECT_EQ(nashconv::ShareOf(INT64_MAX, 5e-324), 0);
  EXPECT_GT(nashconv::ShareOf(INT64_MAX, 1e300), 0);
}

TEST_F(RetryTest, GoesOnOnceFromTheSameModelAndKeepsTheBetterOneAsBest) {
  Configure({"temporal.updates_per_generation=2", "nashconv_auto_resume_step_fraction=1"});
  EXPECT_THAT(Finish(), ElementsAre("train 2", "train 4", "exact 4", "train 4", "train 8",
                                    "exact 8", "satisfaction 8"));
  EXPECT_EQ(links_, (std::map<std::string, std::string>{
                        {"best", "4"}, {"latest", "8"}, {"previous", "4"}}));
  EXPECT_EQ(training_[2].from().model(), "4");
  EXPECT_EQ(training_[2].from().carry(), "");
  EXPECT_EQ(training_[3].from().carry(), "carry");
  EXPECT_NE(training_[2].seed(), training_[1].seed());
  EXPECT_THAT(timings_,
              testing::UnorderedElementsAre("train", "checkpoint_save", "nashconv", "satisfaction",
                                            "train_auto_resume", "checkpoint_save_auto_resume",
                                            "nashconv_auto_resume"));
  ASSERT_THAT(Summary()["nash_runs"], SizeIs(1));
  EXPECT_EQ(Summary()["nash_runs"][0]["nashconv"], 0.75);
  EXPECT_EQ(Summary()["best_nash_runs"][0]["nashconv"], 0.5);
  EXPECT_EQ(Summary()["trials"][0]["best"], Json({{"generation", 2}, {"hash", "4"}}));
  EXPECT_THAT(Describe().summary,
              HasSubstr("NashConv 0.5000 (exact) for best, and 0.7500 (exact) for latest"));
  EXPECT_EQ(Summary()["auto_resume_events"], Json::parse(R"([{
      "algorithm": "ippo", "run_idx": 0, "run_seed": 42, "initial_nashconv": 0.5,
      "final_nashconv": 0.75, "initial_mode": "exact", "mode": "exact", "threshold": 0.05,
      "step_fraction": 1, "original_steps": 1024, "extra_updates": 4, "extra_steps": 1024,
      "converged": false, "status": "resumed"}])"));
}

TEST_F(RetryTest, AModelThatIsNoWorseAfterTheRetryBecomesBest) {
  nashconv_[1] = nashconv_[0];
  Configure({});
  EXPECT_THAT(Finish(), ElementsAre("train 4", "exact 4", "train 5", "exact 5", "satisfaction 5"));
  EXPECT_EQ(links_["best"], "5");
}

TEST_F(RetryTest, NoTaskHoldsALearnerForLong) {
  Configure({"temporal.total_timesteps=1e12"});
  Finish(1);
  EXPECT_LT(training_[0].end_update(), 10'000);
}

TEST_F(RetryTest, OnceBegunItsKeysAndItsVerdictAreFixed) {
  Configure({});
  Finish();
  for (const std::string change :
       {"calculate_conv=false", "nashconv_auto_resume=false", "nashconv_auto_resume_threshold=1",
        "nashconv_auto_resume_step_fraction=1"}) {
    Configure({change});
    EXPECT_THAT(plan().CheckResumable({run_, 0}, state_),
                IsRefused(change.substr(0, change.find('=')) + " cannot change"));
  }
  Configure({"temporal.total_timesteps=1e6"});
  EXPECT_THAT(plan().CheckResumable({run_, 0}, state_), IsRefused("has been retried"));

  nashconv_.insert(nashconv_.end(), {0, 0.5});
  Configure({"nashconv.delta=0.1"});
  EXPECT_OK(plan().CheckResumable({run_, 0}, state_));
  EXPECT_THAT(Finish(), ElementsAre("exact 5", "exact 5", "satisfaction 5"));
  EXPECT_EQ(links_["best"], "5");
  EXPECT_EQ(Summary()["nash_runs"][0]["nashconv"], 0);
  EXPECT_EQ(Summary()["auto_resume_events"][0]["final_nashconv"], 0.75);
}

TEST_F(RetryTest, SchedulesGoOnAlongTheLongerTimeline) {
  const auto resumed = [&](const Words& overrides) {
    state_.clear();
    training_.clear();
    measurements_ = 0;
    Configure(overrides);
    Finish();
    const auto first =
        std::ranges::find_if(training_, [](const auto& task) { return task.extra_steps() > 0; });
    return Moment{first->from().updates(), first->total_updates()};
  };
  Moment moment = resumed({"temporal.total_timesteps=1e6"});
  EXPECT_NEAR(Epsilon(run_.config().temporal().iql(), moment), 0.05, 1e-12);
  moment =
      resumed({"temporal.total_timesteps=1e6", "temporal.trainer=iql", "temporal.iql.eps_decay=1"});
  EXPECT_NEAR(Epsilon(run_.config().temporal().iql(), moment), 0.2399, 5e-5);
  moment = resumed({"temporal.total_timesteps=2e5", "temporal.ippo.anneal_learning_rate=true"});
  EXPECT_NEAR(LearningRate(run_.config().temporal().ippo(), moment), 5.988e-5, 5e-9);
}

TEST_F(RetryTest, AValueAtTheThresholdBringsNoRetryAndCountsAsConverged) {
  Configure({"nashconv_auto_resume_threshold=0.5"});
  EXPECT_THAT(Finish(), ElementsAre("train 4", "exact 4", "satisfaction 4"));
  EXPECT_THAT(Summary()["auto_resume_events"], IsEmpty());

  nashconv_[1] = 0.25;
  Configure({"nashconv_auto_resume_threshold=0.25"});
  EXPECT_THAT(Finish(), ElementsAre("train 5", "exact 5", "satisfaction 5"));
  EXPECT_EQ(Summary()["auto_resume_events"][0]["converged"], true);
}

TEST_F(RetryTest, ASkipWarnsAndLeavesTheRunOpenToExtension) {
  Configure({"temporal.total_timesteps=768"});
  EXPECT_THAT(Finish(), ElementsAre("train 3", "exact 3", "satisfaction 3"));
  EXPECT_THAT(Describe().warnings, ElementsAre(HasSubstr("skipped the retry")));
  const Json event = Summary()["auto_resume_events"][0];
  EXPECT_EQ(event["final_nashconv"], event["initial_nashconv"]);
  EXPECT_EQ(event["converged"], false);

  nashconv_[1] = 0;
  Configure({});
  EXPECT_OK(plan().CheckResumable({run_, 0}, state_));
  EXPECT_THAT(Finish(), ElementsAre("train 4", "exact 4", "satisfaction 4"));
  EXPECT_EQ(training_.back().from().carry(), "carry");
  EXPECT_THAT(Summary()["auto_resume_events"], IsEmpty());
  EXPECT_THAT(Describe().warnings, IsEmpty());
}

TEST_F(RetryTest, ARetryThatHasClosedNoStageCanBeCalledOff) {
  Configure({});
  Finish(2);
  EXPECT_THAT(Describe().summary, HasSubstr("retrying"));
  EXPECT_THAT(Describe().keep, Contains("carry"));
  Configure({"nashconv_auto_resume=false"});
  EXPECT_THAT(Finish(), ElementsAre("satisfaction 4"));
}

TEST_F(RetryTest, QuickModeMeasuresOnlyTheFirstTrial) {
  index_ = 1;
  Configure({"num_runs=2", "calculate_conv_quick=true"});
  EXPECT_THAT(Finish(), ElementsAre("train 4", "satisfaction 4"));
  Configure({"num_runs=2"});
  // The retry is the worse, so the satisfaction of best stands.
  EXPECT_THAT(Finish(), ElementsAre("exact 4", "train 5", "exact 5"));
}

TEST_F(RetryTest, IsOffByDefaultAndOnlyWarnsWithoutAMeasurement) {
  Configure({"calculate_conv=null"});
  EXPECT_THAT(Finish(), ElementsAre("train 4", "satisfaction 4"));
  EXPECT_THAT(Describe().warnings, ElementsAre(HasSubstr("without calculate_conv")));
  EXPECT_THAT(Summary()["nash_runs"], IsEmpty());
  Configure({"nashconv_auto_resume=null"});
  EXPECT_THAT(Finish(), ElementsAre("exact 4"));
  for (const char* bad : {"threshold=-1", "threshold=.inf", "threshold=inf", "step_fraction=nan"}) {
    EXPECT_THAT(
        ParseConfig("temporal: {game: coins}", {absl::StrCat("nashconv_auto_resume_", bad)}),
        IsRefused("must be a number"));
  }
}

// Agent 0 gains 1 in a quarter of the episodes, and agent 1 loses as much.
Json Sampled(int episodes, double range) {
  v1::NashConvMeasurement measurement;
  v1::SampledResult& sampled = *measurement.mutable_sampled();
  sampled.set_delta(0.05);
  sampled.set_return_range(range);
  for (const double value : {0, 1}) {
    v1::PairedSums& sums = *sampled.add_agents();
    for (int i = 0; i < episodes; ++i)
      nashconv::AddPair(value, i % 4 == 0 ? 1 - value : value, sums);
  }
  return nashconv::ToJson(measurement);
}

TEST(SampledNashConv, HasTheStatedBounds) {
  EXPECT_NEAR(Sampled(32, 1)["half_width"], 0.523, 5e-4);
  EXPECT_NEAR(Sampled(32, 80)["half_width"], 80 * 0.523, 0.04);
  EXPECT_GT(Sampled(3505, 1)["half_width"], 0.05);
  EXPECT_LE(Sampled(3506, 1)["half_width"], 0.05);
  const Json json = Sampled(400, 1);
  const double half_width = json["half_width"];
  EXPECT_EQ(json["nashconv"], 0.25);
  EXPECT_EQ(json["low"], 0.25 - half_width);
  EXPECT_EQ(json["high"], 0.25 + half_width);
  EXPECT_NEAR(json["gain_intervals"][0][1], 0.25 + 1.96 * std::sqrt(0.25 * 0.75 / 399), 1e-5);
  EXPECT_EQ(Sampled(1, 1)["gain_intervals"][0], nullptr);
  EXPECT_EQ(Sampled(1, 1)["high"], 2);
}

}  // namespace
}  // namespace agon::temporal
