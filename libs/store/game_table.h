#pragma once

#include <string>
#include <vector>

#include "agon/v1/replay_store.pb.h"
#include "store/database.h"

namespace agon {

// A run's game records, indexed by generation, model, outcome and end reason.
class GameTable {
 public:
  explicit GameTable(Database& db) : db_(db) {}

  // Refuses ids that are not consecutive or are taken, and numbers that are not finite.
  absl::Status Add(int trial, const google::protobuf::RepeatedPtrField<v1::GameRecord>& games,
                   WriteBatch& batch) const;

  // Removes the games with ids in [first, end).
  absl::Status Remove(int trial, int64_t first, int64_t end, WriteBatch& batch) const;

  // Pruning has two steps, and neither reads a game. The first removes the records before `end`.
  // Once that is written, the second frees their tables, and then clears them from the indexes.
  static void RemoveBefore(int trial, int64_t end, WriteBatch& batch);
  absl::Status ReclaimBefore(int trial, int64_t end,
                             const std::function<absl::Status(WriteBatch&)>& write) const;

  // Gives `visit` the keys and values of game `id`, or else those of a record that marks it as
  // lost. Returns whether the game was sound.
  absl::StatusOr<bool> Salvage(int trial, int64_t id, const Database::Visitor& visit) const;

  absl::StatusOr<v1::ListGamesResponse> List(const v1::ListGamesRequest& request) const;

  // Reports a game in [first, end) that is missing, any game before `first`, and any disagreement
  // with the indexes in that range. Games from `end` on may change meanwhile.
  absl::Status Check(int trial, int64_t first, int64_t end) const;

 private:
  absl::Status ForEach(int trial, int64_t first, int64_t end,
                       const std::function<absl::Status(const v1::GameRecord&)>& visit) const;

  Database& db_;
};

}  // namespace agon
