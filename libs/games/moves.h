#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "agon/game.h"
#include "base/status.h"

namespace agon {

// Plays `action`, or says why it cannot be played and leaves `state` as it was.
absl::Status PlayIfLegal(const Game& game, State& state, Action action);

// One move's name, in any letter case.
absl::StatusOr<Action> ParseMove(const Game& game, std::string_view name);

// The position after a list of moves. Moves are separated by spaces or commas, or by nothing where
// that can be read in only one way. `played`, if given, gets the moves with any implied passes.
absl::StatusOr<std::unique_ptr<State>> ReplayMoves(const Game& game, std::string_view moves,
                                                   std::vector<Action>* played = nullptr);

// The pass, if the game leaves it unsaid and the mover has no other move.
std::optional<Action> ImpliedPass(const Game& game, const State& state);

// "first" for player 0, and so on.
std::string_view SeatName(Player player);

// The number of legal sequences of exactly `depth` moves. A pass is a move, and so is chance's.
uint64_t Perft(const State& state, int depth);

}  // namespace agon
