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
  AGON_ASSIGN_OR_RETURN(const std::string first, fetch(task.fittest(0)));
  AGON_ASSIGN_OR_RETURN(const LearnedState best, ParseBrain(first, SideAt(task.side())));
  const BrainShape& shape = best.brain.shape;
  AGON_ASSIGN_OR_RETURN(SepCma search, LoadSearch(fetch, task.search(), shape));
  std::vector<Floats> fittest = {best.brain.weights};
  for (int rank = 1; rank < task.fittest_size(); ++rank) {
    AGON_ASSIGN_OR_RETURN(LearnedState sample, LoadBrain(fetch, task.fittest(rank), shape));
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

// A policy may itself be a mixture, if it is one that the run started from.
absl::StatusOr<Mixture> MixtureOf(const TaskContext& context, const v1::WeightedPolicies& listed,
                                  Side side) {
  Mixture whole;
  for (int i = 0; i < listed.policies_size(); ++i) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(listed.policies(i)));
    AGON_ASSIGN_OR_RETURN(Mixture part, ParseMixture(bytes, side));
    std::ranges::move(part.brains, std::back_inserter(whole.brains));
    for (const float weight : part.weights) {
      whole.weights.push_back(static_cast<float>(weight * listed.weights(i)));
    }
  }
  return whole;
}

absl::StatusOr<TaskOutput> Archive(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::ArchiveTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(auto history, LoadHistory(FetchFor(context), task.history()));
  *history.add_champions() = task.champion();
  BrainFile both{.history = {task.trial_seed(), task.generations(), task.extra_generations()}};
  for (int i = 0; i < task.policies_size(); ++i) {
    if (task.policies(i).empty()) continue;
    AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(task.policies(i)));
    AGON_ASSIGN_OR_RETURN(BrainFile own, BrainFile::Parse(bytes));
    both.sides[SideAt(i)] = std::move(own.sides[SideAt(i)]);
    both.mixtures[SideAt(i)] = std::move(own.mixtures[SideAt(i)]);
  }
  TaskOutput output;
  v1::ArchiveResult result;
  result.set_history(output.AddArtifact(history.SerializeAsString()));
  result.set_history_json(output.AddArtifact(Dump(ToJson(history), 2) + "\n"));
  result.set_champions(output.AddArtifact(both.Serialize()));
  if (!task.mixtures().empty()) {
    BrainFile mixed{.history = both.history};
    for (const Side side : kSides) {
      AGON_ASSIGN_OR_RETURN(Mixture mixture, MixtureOf(context, task.mixtures(side), side));
      mixed.Set(std::move(mixture));
    }
    result.set_mixture(output.AddArtifact(mixed.Serialize()));
  }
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
