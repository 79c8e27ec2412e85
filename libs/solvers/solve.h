#pragma once

#include "solvers/cfr.h"

namespace agon {

struct SolveOptions {
  // The NashConv at which to stop.
  double target = 1e-3;
  CfrVariant variant = kCfrVariants[0];
};

// The least exploitable policy that has been measured.
struct Solution {
  PolicyTable policy;
  ExactValues values;
  // All that have been run.
  int64_t iterations = 0;
};

// Solves a game with turns: by backward induction if it has perfect information, and otherwise by
// CFR. That ends at the target, once NashConv has stopped falling, or when `go_on`, which is called
// after each iteration, returns false.
absl::StatusOr<Solution> SolveGame(const TabularGame& game, const SolveOptions& options,
                                   absl::FunctionRef<bool(const Solution&)> go_on);

}  // namespace agon
