#pragma once

#include <istream>
#include <ostream>

#include "play/engine.h"

namespace agon::gtp {

struct ServerOptions {
  // What limits a move while the controller has set a clock, beside that clock.
  Effort effort_on_clock;
  // It resigns once its value has been below this for three moves, with half of the cells played.
  double resign_below = -0.95;
};

// Speaks version 2 of the Go Text Protocol, until `quit` or the end of the commands. The engine's
// game has passed CheckFitsProtocol.
void Serve(Engine& engine, const ServerOptions& options, std::istream& commands,
           std::ostream& answers, std::ostream& warnings);

}  // namespace agon::gtp
