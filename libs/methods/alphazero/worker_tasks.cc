#include "games/registry.h"
#include "methods/alphazero/exploitation.h"
#include "methods/alphazero/games.h"
#include "methods/alphazero/load_model.h"
#include "methods/alphazero/networks.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/method_list.h"
#include "schedule/plan.h"

namespace agon::alphazero {
namespace {

absl::StatusOr<TaskOutput> SelfPlay(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::SelfPlayTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, LoadModel(context, task.model()));
  return PlaySelfPlay(context.device() == "cpu" ? FittedToCpu(task) : task, model, context.stop(),
                      NetworksOn(context.device()));
}

absl::StatusOr<TaskOutput> Match(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::MatchTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, LoadModel(context, task.model()));
  std::optional<BoardModel> opponent;
  if (!task.opponent_model().empty()) {
    AGON_ASSIGN_OR_RETURN(opponent, LoadModel(context, task.opponent_model()));
  }
  AGON_ASSIGN_OR_RETURN(const v1::MatchResult result,
                        PlayMatch(task, model, opponent ? &*opponent : nullptr, context.stop(),
                                  NetworksOn(context.device())));
  return TaskOutput{.payload = result.SerializeAsString()};
}

template <auto Measure>
absl::StatusOr<TaskOutput> Exploit(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::ExploitTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<Game> game, LoadGame(task.game()));
  std::optional<BoardModel> model;
  if (!task.model().empty()) {
    AGON_ASSIGN_OR_RETURN(model, LoadModel(context, task.model()));
  }
  AGON_ASSIGN_OR_RETURN(const auto result,
                        Measure(task, *game, model ? &*model : nullptr, context.stop()));
  return TaskOutput{.payload = result.SerializeAsString()};
}

}  // namespace

void AddWorkerTasks(TaskHandlers& handlers) {
  handlers[kSelfPlay] = SelfPlay;
  handlers[kMatch] = Match;
  handlers[kExact] = Exploit<SolveTree>;
  handlers[kDeviations] = Exploit<PlayDeviations>;
}

}  // namespace agon::alphazero
