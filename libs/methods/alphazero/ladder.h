#pragma once

#include <map>
#include <string>

#include "agon/v1/alphazero.pb.h"
#include "play/match.h"

// Each model that is evaluated is a rung, and is rated from its games against the rung below and
// the fixed opponents. So the rating goes on rising after those have all been left behind.

namespace agon::alphazero {

using Ladder = v1::AlphaZeroState::Ladder;

// Puts `model` on top. `matches` are its own, by opponent. On an empty ladder, the first of
// `opponents` that it has played becomes the anchor, or else the model itself.
void Climb(const v1::AlphaZeroState::Model& model, const v1::EvaluationConfig& config,
           const std::map<std::string, MatchTally>& matches, Ladder& ladder);

// These are for a ladder that has a top.
Interval TopRating(const Ladder& ladder);
std::string AnchorOf(const Ladder& ladder);
Json LadderAsJson(const Ladder& ladder);

}  // namespace agon::alphazero
