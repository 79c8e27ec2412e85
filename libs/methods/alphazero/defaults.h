#pragma once

#include "agon/v1/alphazero_config.pb.h"
#include "nn/board_model.h"

namespace agon::alphazero {

// Fills in keys that `written` leaves out, from what random play shows of the game. `plain` is the
// same config with the schema's defaults. `initial_model` may be null.
void DeriveDefaults(const Game& game, const v1::AlphaZeroConfig& plain,
                    const BoardModel* initial_model, v1::AlphaZeroConfig& written);

}  // namespace agon::alphazero
