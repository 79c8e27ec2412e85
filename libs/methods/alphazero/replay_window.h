#pragma once

#include <deque>
#include <string>
#include <vector>

#include "agon/v1/alphazero.pb.h"
#include "base/random.h"
#include "nn/positions.h"
#include "schedule/task_handler.h"
#include "search/values.h"

namespace agon::alphazero {

// The training positions of a range of one trial's games. What it holds depends on the range alone;
// keeping a window between tasks only saves reading the same games again.
class ReplayWindow {
 public:
  // Slides to the task's range. Refuses one that will not fit in memory, long before it is read.
  absl::Status MoveTo(const TaskContext& context, const Game& game, const v1::TrainTask& task);
  // Holds the games of an artifact of ImportedGames instead.
  absl::Status Import(const TaskContext& context, const Game& game, const std::string& artifact);

  // Draws positions with replacement, as `symmetries` and `surprise_share` in the config say.
  Positions Sample(const GameInfo& info, size_t count, const v1::TrainingConfig& config,
                   Rng& rng) const;

  double bytes() const { return bytes_; }
  size_t positions() const { return ends_.back(); }

 private:
  struct Place {
    size_t game = 0;
    size_t position = 0;
  };

  absl::Status Add(const absl::StatusOr<SparsePositions>& positions, int64_t wanted_games,
                   std::string_view remedy);
  absl::Status Index();
  Place DrawUniformly(Rng& rng) const;
  Place DrawBySurprise(Rng& rng) const;

  std::string imported_;
  double value_lambda_ = 0;
  ScoreBlend score_;
  double bytes_ = 0;
  int64_t first_game_ = 0;
  std::deque<SparsePositions> games_;
  std::string last_record_;
  // Up to and including each game: the number of positions, and the sum of their surprises.
  std::vector<size_t> ends_;
  std::vector<size_t> surprise_ends_;
};

}  // namespace agon::alphazero
