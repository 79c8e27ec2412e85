#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/json.h"
#include "client/connection.h"

namespace agon {

// Which of a run's games to read. What is not set selects all.
struct GameQuery {
  std::optional<int64_t> seed;
  std::optional<int64_t> generation;
  std::string model;
  std::string outcome;
  std::string end_reason;
  bool boards = false;
};

struct ReplayedGame {
  const v1::Config& config;
  const v1::GameRecord& record;
  int64_t seed = 0;
  // What its method's GameReader gives.
  Json replayed;

  // The fields of `agon games`.
  Json AsRow() const;
};

// By seed, and then by id. It stops at the first error, which may be the visitor's.
absl::Status ForEachReplayedGame(const OpenedRun& run, const GameQuery& query,
                                 const std::function<absl::Status(const ReplayedGame&)>& visit);

}  // namespace agon
