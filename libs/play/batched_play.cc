#include "play/batched_play.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"

namespace agon {
namespace {

// Games with long openings have the least left to play. If they start last, the final games end
// closer together, and fewer batches are part empty.
std::vector<size_t> StartingOrder(std::span<const GameSetup> setups) {
  std::vector<size_t> order(setups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](size_t index) { return setups[index].start.opening.size(); });
  return order;
}

// Players with equal seats share a policy, and so one tree.
size_t FirstEqualSeat(const GameSetup& setup, size_t player) {
  return std::ranges::find(setup.seats, setup.seats[player]) - setup.seats.begin();
}

Table OpenTable(const Game& game, const GameSetup& setup) {
  auto episode = std::make_unique<GameEpisode>(game, setup.start);
  Table table{.watcher = [episode = episode.get()](Policy& chooser, Action /*action*/) {
    episode->last_choice().search = chooser.TakeSearch();
  }};
  table.episode = std::move(episode);
  for (size_t player = 0; player < setup.seats.size(); ++player) {
    const size_t first = FirstEqualSeat(setup, player);
    table.policies.push_back(first < player ? table.policies[first]
                                            : PolicyOfSeat(game, setup.seats[player]));
  }
  return table;
}

}  // namespace

absl::StatusOr<std::vector<PlayedGame>> PlayGames(const Game& game,
                                                  std::span<const GameSetup> setups, int batch_size,
                                                  const std::stop_token& stop) {
  const std::vector<size_t> order = StartingOrder(setups);
  std::vector<PlayedGame> played(setups.size());
  Tables tables{.count = setups.size(),
                .open = [&](size_t number) { return OpenTable(game, setups[order[number]]); },
                .close =
                    [&](size_t number, Table& table) {
                      played[order[number]] =
                          std::move(static_cast<GameEpisode&>(*table.episode).played());
                    },
                .game = &game};
  for (const GameSetup& setup : setups) {
    int searches = 0;
    for (size_t player = 0; player < setup.seats.size(); ++player) {
      const int simulations = setup.seats[player].search.simulations;
      tables.simulations = std::max(tables.simulations, simulations);
      if (simulations > 0 && FirstEqualSeat(setup, player) == player) ++searches;
    }
    tables.searches_per_table = std::max(tables.searches_per_table, searches);
  }
  AGON_RETURN_IF_ERROR(PlayTables(tables, batch_size, stop));
  return played;
}

}  // namespace agon
