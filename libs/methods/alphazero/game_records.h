#pragma once

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "nn/positions.h"
#include "play/batched_play.h"

namespace agon::alphazero {

// Leaves the id, generation and model to the caller.
v1::GameRecord ToRecord(const GameInfo& info, const PlayedGame& played);

// The moves by name and the scores by move, once a replay has shown that the record is a legal game
// that ends as it says.
absl::StatusOr<Json> DescribeRecord(const Game& game, const v1::GameRecord& record,
                                    bool with_boards = false);

// The record's searched positions with their targets. From the last position backwards, a value
// target is `value_lambda` of the next one and the rest of its own search value.
absl::StatusOr<SparsePositions> TrainingPositions(const Game& game, const v1::GameRecord& record,
                                                  double value_lambda);

}  // namespace agon::alphazero
