#include "client/run_games.h"

#include "base/text.h"
#include "methods/methods.h"

namespace agon {

Json ReplayedGame::AsRow() const {
  Json row = {{"id", record.id()}, {"seed", seed}, {"generation", record.generation()}};
  row.update(replayed);
  row.update({{"end_reason", record.end_reason()},
              {"outcome", record.outcome()},
              {"returns", record.returns()},
              {"model", record.model()}});
  return row;
}

absl::Status ForEachReplayedGame(const OpenedRun& run, const GameQuery& query,
                                 const std::function<absl::Status(const ReplayedGame&)>& visit) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  const v1::Config& config = snapshot.run().config();
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(snapshot.run()));
  AGON_ASSIGN_OR_RETURN(const GameReader replay, method->MakeGameReader(config));
  if (query.seed &&
      (*query.seed < config.seed() || *query.seed >= config.seed() + config.num_runs())) {
    return absl::InvalidArgumentError(absl::StrCat("run ", run.id, " has no seed ", *query.seed));
  }
  auto request = ForRun<v1::ListGamesRequest>(run.id);
  if (query.generation) request.set_generation(*query.generation);
  if (!query.model.empty()) request.set_model(ToUtf8(query.model));
  if (!query.outcome.empty()) request.set_outcome(ToUtf8(query.outcome));
  if (!query.end_reason.empty()) request.set_end_reason(ToUtf8(query.end_reason));
  for (int index = 0; index < config.num_runs(); ++index) {
    const int64_t seed = Trial{snapshot.run(), index}.seed();
    if (query.seed.value_or(seed) != seed) continue;
    request.set_trial(index);
    AGON_RETURN_IF_ERROR(run.store().ForEachGame(request, [&](const v1::GameRecord& record) {
      absl::StatusOr<Json> replayed = replay(record, query.boards);
      return replayed.ok() ? visit({config, record, seed, *std::move(replayed)})
                           : replayed.status();
    }));
  }
  return absl::OkStatus();
}

}  // namespace agon
