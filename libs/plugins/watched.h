#pragma once

#include <memory>

#include "agon/game.h"
#include "agon/world.h"

namespace agon {

// The same rules, with every call into them marked as a WatchedCall of `plugin`.
std::unique_ptr<Game> Watched(std::unique_ptr<Game> game, const char* plugin);
std::unique_ptr<World> Watched(std::unique_ptr<World> world, const char* plugin);

}  // namespace agon
