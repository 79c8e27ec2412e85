#include "games/conformance.h"
#include "methods/equilibrium/training.h"
#include "methods/method_list.h"
#include "nn/torch/device.h"
#include "schedule/plan.h"

namespace agon::equilibrium {
namespace {

absl::StatusOr<TaskOutput> Train(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::EquilibriumTrainTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game, LoadTaskGame(context, task.game()));
  if (task.from().updates() == 0 && !IsGameFile(task.game().name())) {
    AGON_RETURN_IF_ERROR(CheckQuickly(*game));
  }
  if (UsesCfr(task.config())) return TrainWithCfr(context, task, game);
  SetTrainingThreads(std::max(1, context.spec().threads()));
  return TrainWithPpo(context, task, *game);
}

}  // namespace

void AddLearnerTasks(TaskHandlers& handlers) { handlers[kTrain] = Train; }

}  // namespace agon::equilibrium
