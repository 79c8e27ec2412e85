#pragma once

#include <string>
#include <vector>

#include "agon/v1/replay_store.pb.h"
#include "store/database.h"

namespace agon {

// A run's game records, indexed by generation, model, outcome and end reason.
class GameTable {
 public:
  explicit GameTable(const Database& db) : db_(db) {}

  // Refuses ids that are not consecutive or are taken, and numbers that are not finite.
  absl::Status Add(int trial, const google::protobuf::RepeatedPtrField<v1::GameRecord>& games,
                   WriteBatch& batch) const;

  // Removes the games with ids in [first, end).
  absl::Status Remove(int trial, int64_t first, int64_t end, WriteBatch& batch) const;

  absl::StatusOr<v1::ListGamesResponse> List(const v1::ListGamesRequest& request) const;

  // Reports a game in [first, end) that is missing, any game before `first`, and any disagreement
  // with the indexes below `end`. Games from `end` on may change meanwhile.
  absl::Status Check(int trial, int64_t first, int64_t end) const;

 private:
  absl::Status ForEach(int trial, int64_t first, int64_t end,
                       const std::function<absl::Status(const v1::GameRecord&)>& visit) const;

  const Database& db_;
};

}  // namespace agon
