#include "methods/method_list.h"
#include "methods/nashconv/exact.h"
#include "methods/temporal/evaluation.h"
#include "methods/temporal/task_kinds.h"
#include "methods/temporal/trained_model.h"
#include "methods/temporal/training.h"
#include "schedule/plan.h"
#include "solvers/worlds/world_table.h"

namespace agon::temporal {
namespace {

absl::StatusOr<TaskOutput> Exact(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::TemporalExactTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(task.config()));
  AGON_ASSIGN_OR_RETURN(const std::optional<Profile> model, setup.Load(context, task.model()));
  const std::unique_ptr<TrainedModel> trained = model ? AsTrainedModel(setup, *model) : nullptr;
  AGON_ASSIGN_OR_RETURN(const v1::ExactResult result,
                        nashconv::MeasureExactly(WorldTable::Of(setup.game, setup.scored,
                                                                task.max_states(), context.stop()),
                                                 trained.get(), context.stop()));
  return TaskOutput{.payload = result.SerializeAsString()};
}

absl::StatusOr<TaskOutput> Episodes(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::TemporalEpisodesTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(task.config()));
  AGON_ASSIGN_OR_RETURN(const std::optional<Profile> model, setup.Load(context, task.model()));
  const Profile* profile = model ? &*model : nullptr;
  if (context.spec().kind() == kSatisfaction) {
    return PlaySatisfaction(task, setup, profile, context.stop());
  }
  std::vector<Profile> deviations;
  for (const std::string& artifact : task.deviations()) {
    AGON_ASSIGN_OR_RETURN(std::optional<Profile> deviation, setup.Load(context, artifact));
    if (deviation) deviations.push_back(*std::move(deviation));
  }
  return PlayDeviations(task, setup, profile, deviations, context.stop());
}

}  // namespace

void AddWorkerTasks(TaskHandlers& handlers) {
  handlers[kExact] = Exact;
  handlers[kBestResponse] = HandleTraining;
  handlers[kDeviations] = Episodes;
  handlers[kSatisfaction] = Episodes;
}

}  // namespace agon::temporal
