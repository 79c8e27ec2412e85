#pragma once

#include <string>

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "methods/temporal/setup.h"
#include "methods/temporal/world_episode.h"

namespace agon::temporal {

// A digit an agent: 1 if its objective was satisfied. Bit i of `pattern` is agent i's.
std::string PatternName(int pattern, int agents);

// Fills in all of `record` but its id, generation and model.
Ending PlayAndRecord(const Setup& setup, const Strategies& strategies, uint64_t seed,
                     v1::GameRecord& record);

// Replays and checks the whole record.
absl::StatusOr<Json> DescribeRecord(const Setup& setup, const v1::GameRecord& record,
                                    bool with_boards = false);

}  // namespace agon::temporal
