#pragma once

#include <ostream>

#include "play/gtp/board.h"
#include "play/gtp/protocol.h"

namespace agon::gtp {

// Komi, handicaps, dead stones and SGF. Both arguments must outlive the commands.
Commands GoCommands(Board& board, std::ostream& warnings);

}  // namespace agon::gtp
