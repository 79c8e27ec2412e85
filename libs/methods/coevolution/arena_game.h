#pragma once

#include "methods/coevolution/sided_game.h"

namespace agon::coevolution {

// The predator/prey world. A series brings its own rules, and all else uses the config's. A match
// has one prey.
std::shared_ptr<const SidedGame> ArenaGame(const Config& config);

}  // namespace agon::coevolution
