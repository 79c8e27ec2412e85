#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "play/game_episode.h"
#include "play/search_policy.h"
#include "play/table_scheduler.h"

namespace agon {

struct GameSetup {
  // One for each player.
  std::vector<Seat> seats;
  GameStart start;
};

// Plays games with turns as PlayTables does, and keeps their moves with the searches behind them.
absl::StatusOr<std::vector<PlayedGame>> PlayGames(const Game& game,
                                                  std::span<const GameSetup> setups, int batch_size,
                                                  const std::stop_token& stop);

}  // namespace agon
