#pragma once

// A block is K generations, each evaluated and then stepped; a replay of any ties for champion; the
// champion's review; and its archiving.

#include "methods/coevolution/stages.h"

namespace agon::coevolution {

// The block under way.
struct Block {
  Block(const Arm& arm, const State& state)
      : arm(arm),
        config(arm.config),
        state(state),
        side(SideOfBlock(state.block())),
        own(state.sides(side)) {}

  uint64_t Seed(std::string_view purpose, uint64_t counter = 0) const {
    return DeriveSeed(DeriveSeed(arm.seed, "block", state.block()), purpose, counter);
  }

  v1::Series Draw(std::string_view purpose, int episodes) const {
    return DrawSeries(config, side, OppositionFor(side, state), episodes, Seed(purpose));
  }

  const Arm& arm;
  const Config& config;
  const State& state;
  Side side;
  const v1::CoevolutionSide& own;
};

// A task for each of the side's candidates, in which it plays the series; and their fitness there.
Tasks ContestTasks(const Block& block, const std::vector<v1::Candidate>& candidates,
                   const v1::Series& series);
absl::StatusOr<std::vector<Fitness>> ContestScores(const Block& block, Results results,
                                                   int episodes);

// In the Apply functions, `block` sees the state as it was, and `state` is the next.

Tasks ReviewTasks(const Block& block);
absl::StatusOr<Transition> ApplyReview(const Block& block, Results results, State& state);

v1::TaskSpec ArchiveTask(const Block& block);
absl::StatusOr<Transition> ApplyArchive(const Block& block, Results results, State& state);

}  // namespace agon::coevolution
