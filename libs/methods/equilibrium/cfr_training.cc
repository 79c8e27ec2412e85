#include "methods/equilibrium/training.h"
#include "schedule/plan.h"
#include "solvers/cfr.h"

namespace agon::equilibrium {
namespace {

absl::StatusOr<CfrState> RestoreCfr(const TaskContext& context, const v1::EquilibriumChain& from,
                                    const TabularGame& game) {
  if (from.carry().empty()) return CfrState::Start(game);
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(from.carry()));
  AGON_ASSIGN_OR_RETURN(const auto carry, Unpack<v1::CfrCarry>(bytes));
  absl::Status misfit = absl::DataLossError("the saved regrets do not fit the game");
  if (carry.players_size() != game.players()) return misfit;
  CfrState state{.iterations = from.updates()};
  for (Player player = 0; player < game.players(); ++player) {
    const v1::CfrCarry::Player& saved = carry.players(player);
    for (const auto& [slots, tables] :
         {std::pair(&saved.policy(), &state.policy), std::pair(&saved.regrets(), &state.regrets),
          std::pair(&saved.plan_sums(), &state.plan_sums)}) {
      if (slots->size() != game.SlotStarts(player).back()) return misfit;
      tables->emplace_back(slots->begin(), slots->end());
    }
  }
  return state;
}

std::string SerializeCfr(const CfrState& state) {
  v1::CfrCarry carry;
  for (size_t i = 0; i < state.policy.size(); ++i) {
    v1::CfrCarry::Player& saved = *carry.add_players();
    saved.mutable_policy()->Add(state.policy[i].begin(), state.policy[i].end());
    saved.mutable_regrets()->Add(state.regrets[i].begin(), state.regrets[i].end());
    saved.mutable_plan_sums()->Add(state.plan_sums[i].begin(), state.plan_sums[i].end());
  }
  return carry.SerializeAsString();
}

}  // namespace

absl::StatusOr<TaskOutput> TrainWithCfr(const TaskContext& context,
                                        const v1::EquilibriumTrainTask& task,
                                        std::shared_ptr<const Game> game) {
  const GameInfo& info = game->info();
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<TabularGame> listed,
                        EnumerateGame(std::move(game), task.game().max_states(), context.stop()));
  TaskOutput output;
  v1::EquilibriumTrainResult result;
  v1::EquilibriumChain& chain = *result.mutable_chain();
  std::optional<PolicyTable> policy = listed->SolveByInduction();
  if (!policy) {
    AGON_ASSIGN_OR_RETURN(CfrState start, RestoreCfr(context, task.from(), *listed));
    Cfr cfr(dynamic_cast<const SequenceForm&>(*listed),
            CfrVariantNamed(task.config().cfr().variant()), std::move(start));
    while (cfr.state().iterations < task.end_update()) {
      if (context.stop().stop_requested()) return absl::CancelledError("stopped");
      cfr.Iterate();
    }
    chain.set_carry(output.AddArtifact(SerializeCfr(cfr.state())));
    policy = cfr.AveragePolicy();
  }
  chain.set_model(output.AddArtifact(SerializeModel(info, *policy, HistoryAfter(task))));
  chain.set_updates(task.end_update());
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace agon::equilibrium
