#include "schedule/method.h"

#include "methods/method_list.h"
#include "methods/nashconv/retry_plan.h"
#include "methods/temporal/episode_records.h"
#include "methods/temporal/plan.h"
#include "methods/temporal/schedules.h"
#include "worlds/conformance.h"
#include "worlds/registry.h"

namespace agon::temporal {
namespace {

// A batch's memory is about this many floats: for each step, a few for each hidden unit, and its
// observation.
constexpr int64_t kMaxBatchValues = int64_t{1} << 29;
constexpr int kObservationValues = 512;
// Enough to refuse a plug-in that is plainly broken, and few enough not to be noticed.
constexpr int kCheckedSteps = 200;

void ValidateTrainer(const v1::TemporalConfig& config, std::vector<ConfigFault>& faults) {
  if (config.trainer() == "iql") {
    const int64_t needed = int64_t{SequenceLength(config)} * config.num_envs();
    if (config.iql().replay_steps() < needed) {
      faults.push_back({"temporal.iql.replay_steps",
                        absl::StrCat("must be at least ", needed,
                                     ", to hold one sequence from each environment")});
    }
    return;
  }
  if (config.network().recurrent()) {
    faults.push_back({"temporal.network.recurrent", "needs temporal.trainer to be iql"});
  }
  if (TrainingBudget(config).steps_per_update < int64_t{2} * config.ippo().minibatches()) {
    faults.push_back({"temporal.ippo.minibatches",
                      "is too large: each needs at least 2 of the num_envs * rollout_steps steps"});
  }
}

void ValidateSizes(const v1::TemporalConfig& config, const Setup& setup,
                   std::vector<ConfigFault>& faults) {
  const bool replays = setup.shape.trainer == Trainer::kIql;
  const int64_t rows = replays ? int64_t{SequenceLength(config)} * config.iql().batch_sequences()
                               : TrainingBudget(config).steps_per_update;
  const int64_t most = kMaxBatchValues / (kObservationValues + 8 * setup.shape.hidden_units);
  if (rows > most) {
    faults.push_back({replays ? "temporal.iql.batch_sequences" : "temporal.rollout_steps",
                      absl::StrCat("gives a batch of ", rows, " steps; for this network, ",
                                   "the most is ", most)});
  }
}

class Temporal final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "steps"; }

  std::vector<ConfigFault> Validate(const v1::Config& whole) const override {
    const v1::TemporalConfig& config = whole.temporal();
    std::vector<ConfigFault> faults;
    ValidateTrainer(config, faults);
    const std::optional<Setup> setup = MakeSetup(config, faults);
    if (!setup) return faults;
    if (const absl::Status sound = CheckConformance(setup->game.world(), kCheckedSteps);
        !sound.ok()) {
      faults.push_back({"temporal.game", absl::StrCat("is faulty: ", sound.message())});
    }
    ValidateSizes(config, *setup, faults);
    if (whole.nashconv().mode() != "exact") return faults;
    if (setup->shape.recurrent) {
      faults.push_back({"nashconv.mode", "cannot be exact for recurrent agents"});
    } else if (!setup->game.world().info().enumerable) {
      faults.push_back({"nashconv.mode", absl::StrCat("cannot be exact: ", config.game(),
                                                      " has far too many states")});
    }
    return faults;
  }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const auto world, LoadWorldFor(config.temporal()));
    return RulesId(world->info());
  }

  std::vector<std::string> KnownRules() const override { return KnownWorldRules(); }

  absl::Status CheckModel(const v1::Config& config, std::string_view bytes) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    return setup.Parse(bytes).status();
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    return [setup](const v1::GameRecord& record, bool with_boards) {
      return DescribeRecord(setup, record, with_boards);
    };
  }

 private:
  TemporalPlan training_;
  nashconv::RetryPlan plan_{training_};
};

}  // namespace

const Method& GetMethod() {
  static const Temporal kMethod;
  return kMethod;
}

}  // namespace agon::temporal
