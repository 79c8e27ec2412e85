#pragma once

#include <string>
#include <vector>

#include "base/host.h"
#include "client/client_options.h"
#include "play/match.h"

namespace agon {

struct MatchOptions {
  // At least two. Each is a model, a table, "random", "rollouts:N", "gtp:COMMAND" or "engine:NAME".
  std::vector<std::string> players;
  // Needed only if none is a model.
  std::string game;
  // For each two players.
  int games = 200;
  // -1 gives 200, or no limit if there are `seconds`.
  int simulations = -1;
  // For each move of a model that searches. 0 is no limit.
  double seconds = 0;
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
  // Indices into the players.
  struct Meeting {
    int first = 0;
    int second = 0;
    MatchTally tally;
  };

  EnvironmentInfo game;
  // Every player meets each later one.
  std::vector<Meeting> meetings;
  // As it applies to that game.
  SequentialTest test;
};

// Plays on this machine. Without a limit of time, the result does not depend on the number of
// threads.
absl::StatusOr<MatchReport> PlayNamedMatch(const ClientOptions& client,
                                           const MatchOptions& options);

}  // namespace agon
