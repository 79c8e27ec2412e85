#pragma once

// The plan's four kinds of work: blocks, NashConv, and the assessment and the controls that end a
// trial. Each Apply function takes the results of the matching tasks, updates the state, and leaves
// Transition::state to its caller.

#include <span>

#include "methods/coevolution/series.h"

namespace agon::coevolution {

int64_t GenerationsPerPair(const Config& config);
int64_t GenerationsDone(const State& state);
bool HasAllBlocks(const Arm& arm, const State& state);

// The least and the most that a side can win in an episode.
std::pair<double, double> WinRangeOf(const State& state);

// The side's latest champion or, if it has none, its first policy.
v1::PolicyName FinalPolicy(const State& state, Side side);

v1::TaskSpec StartTask(const Arm& arm, const State& state);
absl::StatusOr<Transition> ApplyStart(const Arm& arm, Results results, State& state);

Tasks BlockTasks(const Arm& arm, const State& state);
absl::StatusOr<Transition> ApplyBlock(const Arm& arm, Results results, State& state);

v1::NashConvMeasurement CurrentMeasurement(const Trial& trial, const State& state);
Tasks DeviationTasks(const Trial& trial, State state);
absl::StatusOr<Transition> ApplyDeviations(const Trial& trial, Results results, State& state);

// Null unless the state's is that of its champions, under the arm's config.
Json CurrentAssessment(const Arm& arm, const State& state);
// Those that make it.
Tasks AssessmentTasks(const Arm& arm, const State& state);
absl::StatusOr<Transition> ApplyAssessment(const Arm& arm, Results results, State& state);

// Within the main arm's state. It is empty until the control has begun.
const State& StateOf(const Arm& control, const State& main);
// The controls' blocks, side by side.
Tasks ControlTasks(const Arm& main, const State& state);
absl::StatusOr<Transition> ApplyControls(const Arm& main, Results results, State& state);

}  // namespace agon::coevolution
