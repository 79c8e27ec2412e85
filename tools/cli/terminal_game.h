#pragma once

#include <memory>

#include "tools/cli/opponent.h"

namespace agon {

// Lets a person play in `seat`, against the opponent in every other. In a game with hidden
// information, it shows only that seat's observations. Returns the last position, which is
// unfinished if the person quit.
std::unique_ptr<State> PlayInTerminal(Opponent& opponent, Player seat, uint64_t seed);

}  // namespace agon
