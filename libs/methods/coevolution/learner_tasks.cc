#include "methods/coevolution/starting_points.h"
#include "methods/coevolution/tables.h"
#include "methods/coevolution/task_kinds.h"
#include "methods/method_list.h"

namespace agon::coevolution {
namespace {

absl::StatusOr<TaskOutput> Start(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::CoevolutionStartTask>(context.spec().payload()));
  return MakeStartingPoints(task, FetchFor(context), context.stop());
}

absl::StatusOr<TaskOutput> SearchStep(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::SearchStepTask>(context.spec().payload()));
  if (task.fittest().empty() || task.fittest_size() != SepCma::Recombined(task.population())) {
    return absl::InvalidArgumentError("a search step needs the fitter half of its generation");
  }
  const Fetch fetch = FetchFor(context);
  AGON_ASSIGN_OR_RETURN(const BrainShape* shape, ShapeOf(task.config(), SideAt(task.side())));
  AGON_ASSIGN_OR_RETURN(SepCma search, LoadSearch(fetch, task.search(), *shape));
  std::vector<Floats> fittest;
  for (const std::string& artifact : task.fittest()) {
    AGON_ASSIGN_OR_RETURN(LearnedState sample, LoadBrain(fetch, artifact, *shape));
    fittest.push_back(std::move(sample.brain.weights));
  }
  search.Update(fittest, task.population());
  TaskOutput output;
  v1::SearchStepResult result;
  result.set_state(output.AddArtifact(search.Serialize()));
  result.set_sigma(search.sigma());
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<TaskOutput> Archive(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::ArchiveTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(auto history, LoadHistory(FetchFor(context), task.history()));
  *history.add_champions() = task.champion();
  BrainFile both{.history = {task.trial_seed(), task.generations(), task.extra_generations()}};
  for (int i = 0; i < task.policies_size(); ++i) {
    if (task.policies(i).empty()) continue;
    AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(task.policies(i)));
    AGON_ASSIGN_OR_RETURN(both.sides[SideAt(i)], ParseBrain(bytes, SideAt(i)));
  }
  TaskOutput output;
  v1::ArchiveResult result;
  result.set_history(output.AddArtifact(history.SerializeAsString()));
  result.set_history_json(output.AddArtifact(Dump(ToJson(history), 2) + "\n"));
  result.set_champions(output.AddArtifact(both.Serialize()));
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace

void AddLearnerTasks(TaskHandlers& handlers) {
  handlers[kStart] = Start;
  handlers[kSearchStep] = SearchStep;
  handlers[kArchive] = Archive;
}

}  // namespace agon::coevolution
