#pragma once

#include <string>

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "methods/world_episode.h"
#include "play/policy.h"

// The records of games with simultaneous moves. Their returns are what `scored` pays.
namespace agon {

// A digit an agent: 1 if its objective was satisfied. Bit i of `pattern` is agent i's.
std::string PatternName(int pattern, int agents);

// Plays the table's WorldEpisode from its start, and fills in all of `record` but its id,
// generation and model.
void PlayOutWorld(Table& table, Payment scored, v1::GameRecord& record);

// Replays and checks the whole record.
absl::StatusOr<Json> DescribeRecord(const TemporalGame& game, Payment scored,
                                    const v1::GameRecord& record, bool with_boards = false);

}  // namespace agon
