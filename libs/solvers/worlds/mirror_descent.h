#pragma once

#include "solvers/worlds/world_table.h"

// Magnetic mirror descent (Sokota and others, 2023) on a world's table, with action values that are
// worked out from its model in place of sampled ones.
namespace agon {

// Each step maximises, at every decision:
//   the action values + entropy × H(π) − kl × KL(π, last π) − magnet × KL(π, magnet).
// Action values are in units of the range of what one step can pay.
struct MirrorOptions {
  double entropy = 0;
  double kl = 0;
  double magnet = 0;
  // The share of the way to the policy that the magnet then moves.
  double magnet_rate = 0;
  // A step is the episode's last with probability 1 − gamma, which stands in for the horizon.
  double gamma = 0;
};

// All that is carried from one step to the next.
struct MirrorState {
  struct Agent {
    // By slot.
    std::vector<double> log_policy;
    std::vector<double> log_magnet;
    // By state. Each step brings them one move closer to those of the policy.
    std::vector<double> values;
  };
  std::vector<Agent> agents;
  // By state: how often it is visited, when the agents sometimes stray from the policy.
  std::vector<double> visits;

  static MirrorState Start(const WorldTable& world, const PolicyTable& policy);
  // The agent's part of a PolicyTable.
  std::vector<double> PolicyOf(const WorldTable& world, int agent) const;
};

void TakeMirrorStep(const WorldTable& world, const MirrorOptions& options, MirrorState& state);

}  // namespace agon
