#include <iostream>

#include "base/host.h"
#include "methods/methods.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/training.h"
#include "nn/torch/device.h"
#include "tests/benchmarks/benchmarks.h"

namespace agon {

absl::Status BenchmarkIppo(const std::string& game, int steps) {
  ConfigBuilder builder;
  builder.Override("temporal.game=" + game);
  builder.Override(absl::StrCat("temporal.total_timesteps=", steps));
  AGON_ASSIGN_OR_RETURN(const v1::Config config, AllMethods().Resolve(std::move(builder)));
  AGON_ASSIGN_OR_RETURN(const temporal::Setup setup, temporal::MakeSetup(config.temporal()));
  const nashconv::Budget budget = temporal::TrainingBudget(config.temporal());
  v1::TemporalTrainTask task;
  *task.mutable_config() = config.temporal();
  task.set_end_update(budget.updates);
  task.set_total_updates(budget.updates);

  SetTrainingThreads(1);
  const double start = ProcessCpuSeconds();
  AGON_RETURN_IF_ERROR(temporal::Train(task, setup, std::nullopt, "", "cpu", {}).status());
  const double seconds = ProcessCpuSeconds() - start;
  std::cout << Dump({{"inputs", setup.game.ObservationSize(0)},
                     {"actions", setup.game.actions(0)},
                     {"rate", static_cast<double>(budget.steps * setup.game.agents()) / seconds}})
            << '\n';
  return absl::OkStatus();
}

}  // namespace agon
