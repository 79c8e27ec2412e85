#pragma once

#include "agon/v1/alphazero.pb.h"
#include "base/files.h"
#include "nn/positions.h"

// People's games, which a run may learn from before it plays its own.

namespace agon::alphazero {

// Reads a file, or each file under a folder. A game that cannot be used is left out, and named in
// the log with the reason. Fails if none is left.
absl::StatusOr<v1::ImportedGames> ImportGames(const Game& game, const Path& path);

// The positions at which a player chose. The targets are the move that was played, and the result.
absl::StatusOr<SparsePositions> ImportedPositions(const Game& game,
                                                  const v1::ImportedGames::Game& imported);

}  // namespace agon::alphazero
