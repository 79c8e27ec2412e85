#pragma once

#include <ostream>

#include "play/gtp/board.h"
#include "play/gtp/protocol.h"

namespace agon::gtp {

// Komi, handicaps, dead stones and SGF. Both arguments must outlive the commands.
Commands GoCommands(Board& board, std::ostream& warnings);

// Whether the mover's pass would end a game of Go, and lose it once dead stones are taken off.
bool PassWouldLose(const Game& game, const State& position);
// The same, although the search, for which every stone is alive, sees no loss in it.
bool PassOnlySeemsSafe(const Game& game, const State& position);

}  // namespace agon::gtp
