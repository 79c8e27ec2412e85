#pragma once

#include "methods/equilibrium/model.h"
#include "methods/equilibrium/task_kinds.h"

// The two algorithms' training tasks. Each gives an EquilibriumTrainResult.
namespace agon::equilibrium {

absl::StatusOr<TaskOutput> TrainWithCfr(const TaskContext& context,
                                        const v1::EquilibriumTrainTask& task,
                                        std::shared_ptr<const Game> game);
absl::StatusOr<TaskOutput> TrainWithPpo(const TaskContext& context,
                                        const v1::EquilibriumTrainTask& task, const Game& game);

// That of the model which the task makes.
inline TrainingHistory HistoryAfter(const v1::EquilibriumTrainTask& task) {
  return {.seed = task.seed(),
          .total_steps = task.end_update() * TrainingBudget(task.config()).steps_per_update,
          .extra_steps = task.extra_steps()};
}

}  // namespace agon::equilibrium
