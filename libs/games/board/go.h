#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Tromp-Taylor rules, with positional superko. Options: size (9), komi (7.5), and suicide (1),
// which allows that of several stones. Moves are GTP's: A1 is the bottom left. Scores are areas,
// with komi.
absl::StatusOr<std::unique_ptr<Game>> MakeGo(RuleOptions& options);

// Makes a position of Go count no pass so far, so that one pass will not end the game.
void ForgetPasses(State& state);

// `game` is Go.
float Komi(const Game& game);

inline bool IsGo(const Game& game) { return game.info().spec.starts_with("go("); }

}  // namespace agon
