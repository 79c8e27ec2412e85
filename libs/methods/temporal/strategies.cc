#include "methods/temporal/strategies.h"

#include "methods/world_records.h"

namespace agon::temporal {
namespace {

Table SeatAgents(const TemporalGame& game, const Strategies& strategies, uint64_t seed) {
  Table table{std::make_unique<WorldEpisode>(game, Payment::kShaped, game.Start(seed))};
  for (int agent = 0; agent < game.agents(); ++agent) {
    table.policies.push_back(std::make_shared<NetworkPolicy>(strategies[agent]));
  }
  return table;
}

Ending EndingOf(const Table& table) {
  return static_cast<const WorldEpisode&>(*table.episode).ending();
}

}  // namespace

Strategies StrategiesOf(const Profile* profile) {
  Strategies strategies;
  for (size_t i = 0; profile != nullptr && i < profile->agents.size(); ++i) {
    strategies[i] = {.network = &profile->agents[i].network,
                     .greedy = profile->shape.trainer == Trainer::kIql};
  }
  return strategies;
}

Ending PlayEpisode(const TemporalGame& game, const Strategies& strategies, uint64_t seed) {
  Table table = SeatAgents(game, strategies, seed);
  table.PlayOut();
  return EndingOf(table);
}

Ending PlayAndRecord(const Setup& setup, const Strategies& strategies, uint64_t seed,
                     v1::GameRecord& record) {
  Table table = SeatAgents(setup.game, strategies, seed);
  PlayOutWorld(table, setup.scored, record);
  return EndingOf(table);
}

}  // namespace agon::temporal
