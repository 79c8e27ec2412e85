#include "methods/coevolution/candidate.h"
#include "methods/coevolution/red_queen.h"
#include "methods/coevolution/task_kinds.h"
#include "methods/coevolution/trained_model.h"
#include "methods/method_list.h"
#include "methods/nashconv/exact.h"

namespace agon::coevolution {
namespace {

absl::StatusOr<TaskOutput> Candidate(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::CandidateTask>(context.spec().payload()));
  return LiveCandidate(task, FetchFor(context), context.stop());
}

absl::StatusOr<TaskOutput> Series(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::SeriesTask>(context.spec().payload()));
  const Fetch fetch = FetchFor(context);
  const Side side = SideAt(task.side());
  Config config;
  if (!task.game().empty()) config.set_game(task.game());
  AGON_ASSIGN_OR_RETURN(const auto game, FetchGame(fetch, config, task.game_file()));
  TaskOutput output;
  SeriesOptions options{.records = task.has_first_game() ? &output.games : nullptr,
                        .stop = context.stop()};
  AGON_ASSIGN_OR_RETURN(options.history, LoadHistory(fetch, task.history()));
  AGON_ASSIGN_OR_RETURN(const PolicyMaker own,
                        LoadPolicy(fetch, task.policy(), side, options.history));
  v1::SeriesResult result;
  for (const v1::Series& series : task.series()) {
    AGON_ASSIGN_OR_RETURN(*result.add_tallies(),
                          PlaySeries(fetch, *game, series, side, own, options));
  }
  int64_t id = task.first_game();
  for (v1::GameRecord& record : output.games) {
    record.set_id(id++);
    record.set_generation(task.generation());
    record.set_model(task.policy().artifact());
  }
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<TaskOutput> Exact(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::CoevolutionExactTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const auto game,
                        FetchGame(FetchFor(context), task.config(), task.game_file()));
  std::unique_ptr<TrainedModel> model;
  if (!task.model().empty()) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(task.model()));
    AGON_ASSIGN_OR_RETURN(model, ReadTrainedModel(task.config(), game, bytes));
  }
  AGON_ASSIGN_OR_RETURN(const v1::ExactResult result,
                        nashconv::MeasureExactly(game->Enumerate(task.max_states(), context.stop()),
                                                 model.get(), context.stop()));
  return TaskOutput{.payload = result.SerializeAsString()};
}

absl::StatusOr<TaskOutput> Dynamics(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::DynamicsTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const auto history, LoadHistory(FetchFor(context), task.history()));
  return TaskOutput{.payload = Dump(RedQueenMetrics(history, task.seed()))};
}

}  // namespace

void AddWorkerTasks(TaskHandlers& handlers) {
  handlers[kCandidate] = Candidate;
  handlers[kSeries] = Series;
  handlers[kExact] = Exact;
  handlers[kDynamics] = Dynamics;
}

}  // namespace agon::coevolution
