#pragma once

#include <vector>

#include "agon/v1/temporal.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "games/worlds/temporal_game.h"

namespace agon::temporal {

absl::Status AddSatisfaction(const v1::SatisfactionResult& part, int agents,
                             v1::SatisfactionResult& sum);

// For each agent, the share of episodes that satisfied its objective.
std::vector<double> SatisfiedShares(const v1::SatisfactionResult& result);

// Intervals, margins and verdicts. Each marginal interval, and all joint ones together, miss with
// probability at most `delta`.
Json Certify(const TemporalGame& game, const v1::SatisfactionResult& result, double delta);

// Whether all agents' bounds hold at once, with probability 1 - `delta`.
bool IsJointlyCertified(const TemporalGame& game, const v1::SatisfactionResult& result,
                        double delta);

}  // namespace agon::temporal
