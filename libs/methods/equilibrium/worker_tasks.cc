#include "base/random.h"
#include "methods/equilibrium/model.h"
#include "methods/equilibrium/task_kinds.h"
#include "methods/game_records.h"
#include "methods/method_list.h"
#include "methods/nashconv/exact.h"
#include "schedule/plan.h"

namespace agon::equilibrium {
namespace {

// Null for uniform play.
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTaskModel(
    const TaskContext& context, const v1::EquilibriumModelTask& task,
    std::shared_ptr<const Game> game) {
  if (task.model().empty()) return nullptr;
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(task.model()));
  return ReadTrainedModel(bytes, std::move(game));
}

absl::StatusOr<TaskOutput> Measure(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::EquilibriumModelTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game, LoadTaskGame(context, task.game()));
  AGON_ASSIGN_OR_RETURN(const auto model, LoadTaskModel(context, task, game));
  AGON_ASSIGN_OR_RETURN(
      const v1::ExactResult result,
      nashconv::MeasureExactly(EnumerateGame(game, task.game().max_states(), context.stop()),
                               model.get(), context.stop()));
  return TaskOutput{.payload = result.SerializeAsString()};
}

absl::StatusOr<TaskOutput> RecordGames(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task,
                        Unpack<v1::EquilibriumModelTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game, LoadTaskGame(context, task.game()));
  AGON_ASSIGN_OR_RETURN(const auto model, LoadTaskModel(context, task, game));
  if (model == nullptr) return absl::InvalidArgumentError("the task names no model");
  const std::unique_ptr<Contestant> contestant = model->Enter(/*simulations=*/0);
  TaskOutput output;
  for (int64_t id = task.first_game(); id < task.first_game() + kRecordedGames; ++id) {
    const GameStart start{.seed = DeriveSeed(task.seed(), "game", id),
                          .chance_seed = DeriveSeed(task.seed(), "chance", id)};
    Table table{.episode = std::make_unique<GameEpisode>(*game, start)};
    for (Player player = 0; player < game->info().players; ++player) {
      table.policies.push_back(contestant->NewPolicy(player));
    }
    table.PlayOut();
    v1::GameRecord& record = output.games.emplace_back(
        ToRecord(game->info(), static_cast<GameEpisode&>(*table.episode).played()));
    record.set_id(id);
    record.set_generation(task.generation());
    record.set_model(task.model());
  }
  return output;
}

}  // namespace

void AddWorkerTasks(TaskHandlers& handlers) {
  handlers[kExact] = Measure;
  handlers[kGames] = RecordGames;
}

}  // namespace agon::equilibrium
