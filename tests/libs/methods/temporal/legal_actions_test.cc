// Worlds in which some actions are illegal, through training, measuring and records.

#include "games/registry.h"
#include "games/worlds/conformance.h"
#include "methods/temporal/strategies.h"
#include "methods/world_records.h"
#include "tests/support/training_fixture.h"

namespace agon {
namespace {

// Each agent takes 0, 1 or 2 points, but never as many as it took last.
struct Takings {
  std::array<uint8_t, 2> last = {2, 2};
};

class NoRepeats final : public WorldOf<Takings> {
 public:
  explicit NoRepeats(bool stuck = false)
      : WorldOf({.family = "no_repeats",
                 .rules_version = 1,
                 .actions = {{"none", "one", "two"}, {"none", "one", "two"}},
                 .atoms = {"same"},
                 .observation_size = 6,
                 .enumerable = true,
                 .horizon = 2,
                 .objectives = {"F same", "F same"}}),
        stuck_(stuck) {}

  std::pair<double, double> ReturnRange(int horizon) const override { return {0, 2 * horizon}; }

 private:
  Takings Start(Chance& /*chance*/) const override { return {}; }

  bool IsLegal(const Takings& state, int agent, int action) const override {
    return !stuck_ && std::cmp_not_equal(action, state.last[agent]);
  }

  Effects Advance(Takings& state, std::span<const int> actions, Chance& /*chance*/) const override {
    Effects effects;
    for (const int agent : {0, 1}) {
      if (!IsLegal(state, agent, actions[agent])) throw std::logic_error("an illegal action");
      state.last[agent] = actions[agent];
      effects.rewards[agent] = static_cast<float>(actions[agent]);
    }
    effects.Set(0, actions[0] == actions[1]);
    return effects;
  }

  void Encode(const Takings& state, int /*agent*/, Features& features) const override {
    features = {{state.last[0]}, {3 + state.last[1]}};
  }

  bool stuck_;
};

struct RegistersNoRepeats {
  RegistersNoRepeats() {
    static const absl::Status kRegistered = RegisterGame(
        "no_repeats", [](RuleOptions& /*options*/) { return std::make_unique<NoRepeats>(); });
    EXPECT_OK(kRegistered);
  }
};

// The game must be known before the agents start.
// NOLINTNEXTLINE(misc-multiple-inheritance): the first base is constructed first.
class LegalActionsTest : RegistersNoRepeats, public TrainingTest {
 protected:
  static v1::Config NoRepeatsConfig(const Words& overrides) {
    return ParseConfig(R"(
        calculate_conv: true
        temporal: {game: no_repeats, reward: payoff, total_timesteps: 20000, num_envs: 4,
                   rollout_steps: 16, satisfaction: {episodes: 20}})",
                       overrides)
        .value();
  }
};

TEST_F(LegalActionsTest, BothTrainersLearnTheBestOfWhatIsLegal) {
  for (const std::string trainer : {"ippo", "iql"}) {
    const v1::RunStatus status =
        Train(trainer, NoRepeatsConfig({"temporal.trainer=" + trainer,
                                        "temporal." + trainer + ".learning_rate=0.003"}));
    ASSERT_EQ(status.state(), "finished") << status.reason();
    const Json measured = Result(trainer)["nash_runs"][0];
    EXPECT_EQ(measured["mode"], "exact");
    // One, and then two. Taking two twice would give 4.
    EXPECT_NEAR(measured["best_response_values"][0], 3, 1e-6);
    EXPECT_NEAR(measured["values"][0], 3, 0.1) << trainer;
  }
}

TEST_F(LegalActionsTest, UniformPlayIsOverTheLegalActions) {
  for (const std::string mode : {"exact", "sampled"}) {
    v1::SubmitRunRequest request;
    request.set_run_id(mode);
    request.set_measure_only(true);
    *request.mutable_config() = NoRepeatsConfig({"nashconv.mode=" + mode});
    ASSERT_OK(cluster_.admin().Submit(request));
    ASSERT_EQ(cluster_.WaitForEnd(mode).reason(), "");
    // 0 and then 1 or 2, or 1 and then 0 or 2.
    EXPECT_NEAR(Result(mode)["nash_runs"][0]["values"][0], 1.75, mode == "exact" ? 1e-6 : 0.2);
  }
}

TEST_F(LegalActionsTest, ARecordWithAnIllegalActionAndAWorldWithoutALegalOneAreRefused) {
  const temporal::Setup setup = temporal::MakeSetup(NoRepeatsConfig({}).temporal()).value();
  v1::GameRecord record;
  PlayAndRecord(setup, {}, 1, record);
  EXPECT_OK(DescribeRecord(setup.game, setup.scored, record));
  record.set_actions(0, 2);
  EXPECT_THAT(DescribeRecord(setup.game, setup.scored, record), Fails(Code::kDataLoss, "illegal"));
  EXPECT_OK(CheckQuickly(NoRepeats()));
  EXPECT_THAT(CheckQuickly(NoRepeats(/*stuck=*/true)).message(), HasSubstr("no legal action"));
}

}  // namespace
}  // namespace agon
