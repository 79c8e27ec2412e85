#pragma once

#include "games/hidden/phantom.h"
#include "solvers/tabular_game.h"

namespace agon {

// The SequenceForm of a phantom game. It stores neither keys nor leaves.
std::unique_ptr<TabularGame> MakePhantomForm(std::shared_ptr<const PhantomGame> game);

}  // namespace agon
