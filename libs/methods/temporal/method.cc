#include "schedule/method.h"

#include "base/memory_limit.h"
#include "base/text.h"
#include "games/registry.h"
#include "games/worlds/conformance.h"
#include "methods/method_list.h"
#include "methods/nashconv/measurement.h"
#include "methods/nashconv/retry_plan.h"
#include "methods/temporal/defaults.h"
#include "methods/temporal/plan.h"
#include "methods/temporal/report_script.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/trained_model.h"
#include "methods/world_records.h"
#include "solvers/worlds/world_table.h"

namespace agon::temporal {
namespace {

// A batch's memory is about this many floats: for each step, a few for each hidden unit, and its
// observation.
constexpr int64_t kMaxBatchValues = int64_t{1} << 29;
constexpr int kObservationValues = 512;
// An update cannot be split between tasks.
constexpr double kMostTasksOfWorkInAnUpdate = 10;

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

void ValidateExactValues(const v1::TemporalConfig& config, const Setup& setup,
                         std::vector<ConfigFault>& faults) {
  if (!setup.game.world().info().enumerable) {
    faults.push_back({"temporal.ippo.exact_iterations",
                      absl::StrCat("must be 0: ", config.game(), " has far too many states")});
  }
  if (config.ippo().kl_weight() == 0) {
    faults.push_back({"temporal.ippo.kl_weight", "must be above 0 with exact_iterations"});
  }
  if (config.gamma() == 1)
    faults.push_back({"temporal.gamma", "must be below 1 with exact_iterations"});
}

int64_t BatchRows(const v1::TemporalConfig& config) {
  return config.trainer() == "iql"
             ? int64_t{SequenceLength(config)} * config.iql().batch_sequences()
             : TrainingBudget(config).steps_per_update;
}

int64_t ValuesPerRow(const v1::TemporalConfig& config) {
  return kObservationValues + 8 * config.network().hidden_units();
}

void ValidateSizes(const v1::TemporalConfig& config, std::vector<ConfigFault>& faults) {
  const bool replays = config.trainer() == "iql";
  const int64_t rows = BatchRows(config);
  const int64_t most = kMaxBatchValues / ValuesPerRow(config);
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
  ReportSection report_section() const override { return {.script = kReportScript}; }

  std::optional<Traits> TraitsOfGame(const v1::Config& config) const override {
    return TraitsOf(config.temporal().game());
  }

  std::string_view MissingTrait(const Traits& game) const override {
    return game.simultaneous ? "" : "players who move at the same time";
  }

  std::vector<ConfigFault> Validate(const v1::Config& whole) const override {
    const v1::TemporalConfig& config = whole.temporal();
    std::vector<ConfigFault> faults;
    ValidateTrainer(config, faults);
    const std::optional<Setup> setup = MakeSetup(config, faults);
    if (!setup) return faults;
    ValidateSizes(config, faults);
    if (UsesExactValues(config)) ValidateExactValues(config, *setup, faults);
    if (whole.nashconv().mode() != "exact") return faults;
    if (setup->shape.recurrent) {
      faults.push_back({"nashconv.mode", "cannot be exact for recurrent agents"});
    } else if (!setup->game.world().info().enumerable) {
      faults.push_back({"nashconv.mode", absl::StrCat("cannot be exact: ", config.game(),
                                                      " has far too many states")});
    }
    return faults;
  }

  std::vector<ConfigFault> TryGame(const v1::Config& config) const override {
    const auto world = LoadWorldFor(config.temporal());
    const absl::Status status = world.ok() ? CheckQuickly(**world) : world.status();
    if (status.ok()) return {};
    return {{"temporal.game", absl::StrCat("is faulty: ", status.message())}};
  }

  void DeriveDefaults(const v1::Config& plain, std::string_view /*initial_model*/,
                      v1::Config& written) const override {
    temporal::DeriveDefaults(plain.temporal(), *written.mutable_temporal());
  }

  std::vector<ConfigFault> FaultsOfNewRun(const v1::Config& whole) const override {
    const v1::TemporalConfig& config = whole.temporal();
    std::vector<ConfigFault> faults;
    const std::optional<Setup> setup = MakeSetup(config, faults);
    for (int i = 0; setup && i < config.objectives_size(); ++i) {
      const std::string& ambiguity = setup->game.objectives()[i].ambiguity;
      if (ambiguity.empty() || config.objectives(i) == "default") continue;
      faults.push_back(
          {"temporal.objectives", absl::StrCat("has a fault for agent ", i, " in ",
                                               Quote(config.objectives(i)), ": ", ambiguity)});
    }
    if (const double share = TaskShareOfUpdate(config); share > kMostTasksOfWorkInAnUpdate) {
      const bool replays = config.trainer() == "iql";
      faults.push_back({replays ? "temporal.iql.gradient_steps" : "temporal.ippo.epochs",
                        absl::StrFormat("is too large for such batches: one update would hold a "
                                        "learner for about %.0f minutes",
                                        share)});
    }
    return faults;
  }

  absl::Status CheckMeasurable(const v1::Config& config) const override {
    if (!nashconv::InsistsOnExact(config)) return absl::OkStatus();
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    const absl::Status built =
        BuildMarkovModel(setup.game, setup.scored, config.nashconv().max_exact_states()).status();
    return absl::IsResourceExhausted(built) ? nashconv::CannotBeExact(built.message()) : built;
  }

  absl::Status CheckFitsHere(const v1::Config& config) const override {
    const double bytes = sizeof(float) * static_cast<double>(BatchRows(config.temporal()) *
                                                             ValuesPerRow(config.temporal()));
    return CheckFitsInMemory(bytes,
                             absl::StrCat("a batch of ", BatchRows(config.temporal()), " steps"),
                             "lower temporal.rollout_steps");
  }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const auto world, LoadWorldFor(config.temporal()));
    return RulesId(world->info());
  }

  std::vector<std::string> KnownRules() const override { return agon::KnownRules(); }

  absl::Status CheckModel(const v1::Config& config, std::string_view bytes) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    return setup.Parse(bytes).status();
  }

  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& config, std::string_view bytes,
      std::string_view /*packed*/) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    AGON_ASSIGN_OR_RETURN(Profile profile, setup.Parse(bytes));
    return AsTrainedModel(setup, std::move(profile));
  }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      const v1::Config& config, std::string_view /*packed*/) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    return WorldTable::Of(setup.game, setup.scored, config.nashconv().max_exact_states());
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(config.temporal()));
    return [setup](const v1::GameRecord& record, bool with_boards) {
      return DescribeRecord(setup.game, setup.scored, record, with_boards);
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
