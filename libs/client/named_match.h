#pragma once

#include <array>
#include <string>

#include "base/host.h"
#include "client/client_options.h"
#include "play/match.h"

namespace agon {

struct MatchOptions {
  // Each is a model, a table, "random" or "rollouts:N".
  std::array<std::string, 2> players;
  // Needed only if neither is a model.
  std::string game;
  int games = 200;
  int simulations = 200;
  // The second model's, or -1 for the same.
  int second_simulations = -1;
  // For games with turns. -1 gives 4, or none if the games vary by themselves.
  int opening_moves = -1;
  int seed = 42;
  int threads = UsableCores();
  // Whether to stop once `test` has a verdict.
  bool stop_early = false;
  SequentialTest test;
};

struct MatchReport {
  EnvironmentInfo game;
  MatchTally tally;
  // As it applies to that game.
  SequentialTest test;
};

// Plays on this machine. The result does not depend on the number of threads.
absl::StatusOr<MatchReport> PlayNamedMatch(const ClientOptions& client,
                                           const MatchOptions& options);

}  // namespace agon
