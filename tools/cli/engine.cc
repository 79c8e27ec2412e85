#include "tools/cli/engine.h"

#include "base/status.h"
#include "client/model_source.h"
#include "search/search_memory.h"

namespace agon {

void AddEngineOptions(Command& command, EngineArgs& args) {
  command.Text("MODEL", args.model, ModelHelp());
  command.Number("--simulations", args.simulations, 0, kMaxSimulations,
                 "Simulations a move; 0 is the bare network");
  command.Flag("--fp32", args.fp32, "Do not use int8");
}

absl::StatusOr<std::unique_ptr<Engine>> LoadEngine(const Globals& globals, const EngineArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto trained, LoadTrainedModel(globals, args.model));
  return MakeEngine(*trained, args);
}

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const TrainedModel& trained,
                                                   const EngineArgs& args) {
  const BoardModel* model = trained.board_model();
  if (model == nullptr)
    return absl::InvalidArgumentError(args.model + ": not an Agon board-game checkpoint");
  AGON_RETURN_IF_ERROR(SearchMemory(*model->game, args.simulations).status());
  return std::make_unique<Engine>(*model, args.fp32 ? Precision::kFp32 : model->precision(),
                                  args.simulations);
}

}  // namespace agon
