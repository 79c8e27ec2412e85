#include "tools/cli/engine.h"

#include "base/status.h"
#include "client/model_source.h"
#include "methods/alphazero/search_options.h"
#include "search/search_memory.h"

namespace agon {

void AddEngineOptions(Command& command, EngineArgs& args) {
  command.Text("MODEL", args.model, kModelHelp);
  command.Number("--simulations", args.simulations, 0, kMaxSimulations,
                 "Simulations a move; 0 is the bare network");
  command.Flag("--fp32", args.fp32, "Do not use int8");
}

absl::StatusOr<Checkpoint> LoadBoardGameModel(const Globals& globals, const std::string& model) {
  AGON_ASSIGN_OR_RETURN(const ModelSource source, ReadModel(globals, model));
  AGON_ASSIGN_OR_RETURN(Checkpoint checkpoint, Annotate(ParseCheckpoint(source.bytes), model));
  if (!checkpoint.search && source.config)
    checkpoint.search = alphazero::OptionsOf(source.config->alphazero().search());
  return checkpoint;
}

absl::StatusOr<std::unique_ptr<Engine>> Engine::Load(const Globals& globals,
                                                     const EngineArgs& args) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint model, LoadBoardGameModel(globals, args.model));
  AGON_RETURN_IF_ERROR(SearchMemory(*model.game, args.simulations).status());
  return std::make_unique<Engine>(model, args);
}

Engine::Engine(const Checkpoint& model, const EngineArgs& args)
    : game_(model.game),
      network_(model, args.fp32 ? Precision::kFp32 : model.precision()),
      options_(model.SearchWith(args.simulations)) {}

}  // namespace agon
