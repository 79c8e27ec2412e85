#pragma once

#include "absl/status/statusor.h"
#include "agon/game.h"
#include "agon/v1/alphazero_config.pb.h"
#include "nn/graph.h"

namespace agon::alphazero {

inline constexpr const char* kCellHeads = "cells";
inline constexpr const char* kDenseHeads = "dense";

// Fails for heads of cells if the game's actions have no places. To find that out may mean to play
// the game, which only clients and agents may do.
absl::StatusOr<Graph> NetworkFor(const Game& game, const v1::NetworkConfig& config);

// A network of the config's size, whatever its heads, from the game's description alone.
Graph NetworkOfSize(const GameInfo& game, const v1::NetworkConfig& config);

}  // namespace agon::alphazero
