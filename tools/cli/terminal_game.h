#pragma once

#include <memory>

#include "play/engine.h"

namespace agon {

// Lets a person play in `seat`, against the engine in every other. Returns the last position, which
// is unfinished if the person quit.
std::unique_ptr<State> PlayInTerminal(const std::shared_ptr<Engine>& engine, Player seat,
                                      uint64_t dice_seed);

}  // namespace agon
