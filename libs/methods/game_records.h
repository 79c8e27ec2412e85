#pragma once

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "play/game_episode.h"

// The records of games with turns.
namespace agon {

// Leaves the id, generation and model to the caller.
v1::GameRecord ToRecord(const GameInfo& info, const PlayedGame& played);

using SearchVisitor = std::function<void(const State&, const v1::SearchStatistics&)>;

// Checks the whole record, and shows `visit` each searched position. Gives the last position.
absl::StatusOr<std::unique_ptr<State>> ReplayRecord(const Game& game, const v1::GameRecord& record,
                                                    const SearchVisitor& visit);

// The moves by name and the scores by move, once a replay has shown that the record is a legal game
// that ends as it says.
absl::StatusOr<Json> DescribeRecord(const Game& game, const v1::GameRecord& record,
                                    bool with_boards = false);

// The GameReader of a run whose game is a file's, which its config does not hold.
inline absl::StatusOr<Json> NoRecordsOfGameFile(const v1::GameRecord& /*record*/,
                                                bool /*with_boards*/) {
  return absl::DataLossError("a run of a game file has no records");
}

}  // namespace agon
