#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "search/evaluation_queue.h"
#include "search/search.h"

namespace agon {

// How one side chooses its moves.
struct Seat {
  // Null for a player that moves uniformly at random.
  EvaluationQueue* queue = nullptr;
  SearchOptions search;
  // Moves are drawn in proportion to policy^(1/temperature). 0 takes the best move.
  float early_temperature = 0;
  int early_moves = 0;
  float late_temperature = 0;
};

struct GameSetup {
  // One for each player.
  std::vector<Seat> seats;
  // Moves played before the seats take over. They must leave the game unfinished.
  std::vector<Action> opening;
  uint64_t seed = 0;
  // For chance's moves. Games that share it get the same dice, as far as they need the same.
  uint64_t chance_seed = 0;
};

struct PlayedMove {
  Action action = 0;
  PerPlayer<float> scores{};  // After the move.
  // Without actions for opening moves, random ones and chance's.
  SearchResult search;
};

struct PlayedGame {
  std::vector<PlayedMove> moves;
  Outcome outcome;
  PerPlayer<double> returns{};

  // Equal for games with the same moves.
  uint64_t Fingerprint() const;
};

// Up to `length` uniformly random moves, with chance's between them, that leave the game
// unfinished.
std::vector<Action> RandomOpening(const Game& game, int length, Rng& rng);

// PlayGames keeps this many games in progress for each position of a batch: one batch is in flight
// while the searches of the other games fill the next.
inline constexpr int kGamesPerBatchRow = 2;

// Plays every game on this thread, and starts one as soon as another ends, so that batches have
// `batch_size` positions for as long as that many games remain. Cancelled if a stop is requested;
// the seats' queues are then of no further use. It waits until other threads' searches leave it
// enough memory, and refuses games for which they never could.
absl::StatusOr<std::vector<PlayedGame>> PlayGames(const Game& game,
                                                  std::span<const GameSetup> setups, int batch_size,
                                                  const std::stop_token& stop);

}  // namespace agon
