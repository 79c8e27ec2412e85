#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "solvers/markov_model.h"

namespace agon {

// Writes the probability of each of `agent`'s actions in a product state.
using MemorylessPolicy =
    std::function<void(const std::string& state, int agent, std::span<float> probabilities)>;

// Undiscounted, one an agent.
struct ExactValues {
  // When everyone follows the policy.
  std::vector<double> values;
  // When this agent alone deviates as well as it can, knowing the time and the whole state.
  std::vector<double> best_response_values;
};

// `model` is that of `game`. The policy is asked once for each state and agent. Cancelled if a stop
// is requested.
absl::StatusOr<ExactValues> SolveBackwards(const TemporalGame& game, const MarkovModel& model,
                                           const MemorylessPolicy& policy,
                                           const std::stop_token& stop = {});

}  // namespace agon
