#pragma once

#include "absl/status/status.h"
#include "agon/game.h"
#include "games/chance.h"

namespace agon {

// A search plays on from the true position, so it would see what its player cannot.
inline absl::Status CheckSearchable(const GameInfo& info) {
  if (!info.hidden_information) return absl::OkStatus();
  return absl::InvalidArgumentError(info.spec +
                                    " has hidden information, which a search would see");
}

// Whether there is a move to choose.
inline absl::Status CheckPlayerMoves(const State& state) {
  if (state.outcome()) return absl::InvalidArgumentError("the game is over");
  if (!ChanceMoves(state)) return absl::OkStatus();
  return absl::InvalidArgumentError("chance moves next; add its outcome to the moves");
}

}  // namespace agon
