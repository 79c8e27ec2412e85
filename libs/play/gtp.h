#pragma once

#include <istream>
#include <ostream>

#include "play/engine.h"

namespace agon {

// Speaks version 2 of the Go Text Protocol, until `quit` or the end of the commands. `engine` plays
// Go.
void ServeGtp(Engine& engine, std::istream& commands, std::ostream& answers,
              std::ostream& warnings);

}  // namespace agon
