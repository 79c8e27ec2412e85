#include "tools/cli/engine.h"

#include "base/status.h"
#include "client/model_source.h"
#include "search/search_memory.h"

namespace agon {
namespace {

constexpr int kUsualSimulations = 600;

}  // namespace

Effort EngineArgs::GivenEffort() const {
  Effort effort;
  if (simulations >= 0) effort.simulations = simulations;
  if (seconds > 0) effort.seconds = seconds;
  return effort;
}

void AddEngineOptions(Command& command, EngineArgs& args) {
  command.Text("MODEL", args.model, ModelHelp());
  command.Number(
      "--simulations", args.simulations, 0, kMaxSimulations,
      absl::StrCat("Simulations a move; 0 is the bare network. Without a limit of time, ",
                   kUsualSimulations));
  command.Number("--seconds", args.seconds, 0.0, 1e6, "Seconds a move; 0 is no limit");
  command.Number("--threads", args.threads, 1, 256, "Threads that share the search");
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
    return absl::InvalidArgumentError(args.model + ": only an AlphaZero model can search");
  Effort effort = args.GivenEffort();
  if (!effort.seconds) {
    effort.simulations = effort.simulations.value_or(kUsualSimulations);
    AGON_RETURN_IF_ERROR(SearchMemory(*model->game, *effort.simulations).status());
  }
  return std::make_unique<Engine>(*model, args.fp32 ? Precision::kFp32 : model->precision(), effort,
                                  args.threads);
}

}  // namespace agon
