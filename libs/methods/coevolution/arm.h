#pragma once

#include <string>
#include <vector>

#include "methods/coevolution/settings.h"
#include "schedule/plan.h"

namespace agon::coevolution {

using State = v1::CoevolutionState;

// One course of training on a trial's seed: the one that the config asks for, or a control.
struct Arm {
  static Arm Main(const Trial& trial, const State& state);

  Config config;
  // Empty for the main arm.
  std::string control;
  int64_t seed = 0;
  // Of blocks. With the retry's, once that has begun.
  int64_t pairs = 0;
  int checkpoint_every = 0;
  // Artifacts, if there are any: a bundle or a game file, and the checkpoint that the sides start
  // from.
  std::string packed_files;
  std::string initial_model;
  // Where its files go.
  std::string folder;

  std::string game_file() const { return InArena(config) ? "" : packed_files; }
  // The links of a checkpoint that holds both sides, and of one side's.
  std::string Checkpoint(std::string_view name) const;
  std::string Checkpoint(Side side, std::string_view name) const;

  // Of the main arm: its controls, if the config asks for them. One that would change nothing is
  // left out.
  std::vector<Arm> Controls() const;
};

}  // namespace agon::coevolution
