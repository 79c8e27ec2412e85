#pragma once

#include "agon/v1/nashconv.pb.h"
#include "play/contestant.h"

namespace agon::nashconv {

// The result for a model or, if that is null, for uniform play. If the game was too large to list,
// or the model has no table, the result has that obstacle.
absl::StatusOr<v1::ExactResult> MeasureExactly(
    const absl::StatusOr<std::unique_ptr<TabularGame>>& game, const TrainedModel* model,
    const std::stop_token& stop);

absl::StatusOr<v1::ExactResult> MeasureTable(const TabularGame& game, PolicyTable policy,
                                             const std::stop_token& stop);

}  // namespace agon::nashconv
