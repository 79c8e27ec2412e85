#pragma once

#include <span>
#include <string>
#include <string_view>

#include "agon/game.h"
#include "base/status.h"

namespace agon {

// A game of Go as one line of SGF, format 4. It has a result if it is finished. `name` may hold
// any text.
absl::StatusOr<std::string> ToSgf(const Game& game, std::span<const Action> actions,
                                  std::string_view name);

// Go's result as SGF and GTP write it: "B+3.5", "W+12" or "0".
std::string GoResult(const State& state);

}  // namespace agon
