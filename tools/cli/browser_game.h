#pragma once

#include "tools/cli/opponent.h"

namespace agon {

// Like PlayInTerminal, on a page that is served until the process is told to stop.
absl::Status PlayInBrowser(Opponent& opponent, Player seat, uint64_t seed, int port);

}  // namespace agon
