#pragma once

#include "agon/v1/nashconv.pb.h"
#include "play/contestant.h"

namespace agon::nashconv {

// The result for a model or, if that is null, for uniform play. If the game was too large to list,
// or the model has no table, the result has that obstacle.
absl::StatusOr<v1::ExactResult> MeasureExactly(
    const absl::StatusOr<std::unique_ptr<TabularGame>>& game, const TrainedModel* model,
    const std::stop_token& stop);

v1::ExactResult ResultOf(const TabularGame& game, const ExactValues& exact);

}  // namespace agon::nashconv
