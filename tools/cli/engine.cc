#include "tools/cli/engine.h"

#include "base/status.h"
#include "tools/cli/model_source.h"

namespace agon {

void AddEngineOptions(Command& command, EngineArgs& args) {
  command.Text("MODEL", args.model, kModelHelp);
  command.Number("--simulations", args.simulations, 0, kMaxSimulations,
                 "Simulations a move; 0 is the bare network");
  command.Flag("--fp32", args.fp32, "Do not use int8");
}

absl::StatusOr<Checkpoint> LoadBoardGameModel(const Globals& globals, const std::string& model) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadModel(globals, model));
  return Annotate(ParseCheckpoint(bytes), model);
}

absl::StatusOr<std::unique_ptr<Engine>> Engine::Load(const Globals& globals,
                                                     const EngineArgs& args) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint model, LoadBoardGameModel(globals, args.model));
  return std::make_unique<Engine>(model, args);
}

Engine::Engine(const Checkpoint& model, const EngineArgs& args)
    : game_(model.game),
      network_(model, args.fp32 ? Precision::kFp32 : model.precision()),
      options_{.simulations = args.simulations} {}

}  // namespace agon
