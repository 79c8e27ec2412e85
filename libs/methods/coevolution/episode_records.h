#pragma once

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "games/predator_prey/arena.h"

namespace agon::coevolution {

// Adds the action that `arena` has just taken to its record. The players are the prey and then the
// predators. A score is a prey's foods or a predator's kills; a return is 1 for a prey that
// succeeds, or the kills.
void RecordAction(const predator_prey::Arena& arena, int action, v1::GameRecord& record);

// Replays a record. Gives its fields for `agon games`, or says what is wrong with it.
absl::StatusOr<Json> DescribeRecord(const predator_prey::Rules& rules, const v1::GameRecord& record,
                                    bool with_boards = false);

}  // namespace agon::coevolution
