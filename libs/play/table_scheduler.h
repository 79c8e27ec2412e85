#pragma once

#include <functional>
#include <stop_token>

#include "absl/status/status.h"
#include "play/policy.h"

namespace agon {

// This many episodes are in progress for each position of a batch: one batch is in flight while the
// searches of the other episodes fill the next.
inline constexpr int kGamesPerBatchRow = 2;

struct Tables {
  size_t count = 0;
  // Each is called once for each number below `count`. They are opened in order.
  std::function<Table(size_t number)> open;
  std::function<void(size_t number, Table& table)> close;
  // The game and the largest search, if any policy searches, and how many may at one table.
  const Game* game = nullptr;
  int simulations = 0;
  int searches_per_table = 1;
  bool one_at_a_time = false;
};

// Plays every table on this thread, and opens one as soon as another closes, so that batches have
// `batch_size` positions for as long as that many remain. Cancelled if a stop is requested; the
// policies' queues are then of no further use. It waits until other threads' searches leave it
// enough memory, and refuses tables for which they never could.
absl::Status PlayTables(const Tables& tables, int batch_size, const std::stop_token& stop);

}  // namespace agon
