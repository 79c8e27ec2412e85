#pragma once

#include "methods/game_records.h"
#include "nn/positions.h"
#include "search/values.h"

namespace agon::alphazero {

// The record's searched positions with their targets. From the last position backwards, a value
// target is `value_lambda` of the next one and the rest of its own search value.
absl::StatusOr<SparsePositions> TrainingPositions(const Game& game, const v1::GameRecord& record,
                                                  double value_lambda,
                                                  const ScoreBlend& score = {});

}  // namespace agon::alphazero
