#pragma once

#include "solvers/tabular_game.h"

namespace agon {

// The SequenceForm of a game with hidden information, from a list of all its leaves. `states` is
// what CountStates gives. Refuses a game without perfect recall.
absl::StatusOr<std::unique_ptr<TabularGame>> ListTree(std::shared_ptr<const Game> game,
                                                      int64_t states);

}  // namespace agon
