#pragma once

// The plan's three kinds of work: blocks, NashConv, and the assessment that ends a trial. Each
// Apply function takes the results of the matching tasks, updates the state, and leaves
// Transition::state to its caller.

#include <span>

#include "methods/coevolution/series.h"

namespace agon::coevolution {

using State = v1::CoevolutionState;

// With the retry's, once that has begun.
int64_t TotalPairs(const Trial& trial, const State& state);
int64_t GenerationsPerPair(const Config& config);
int64_t GenerationsDone(const State& state);

// The side's latest champion or, if it has none, its first policy.
v1::PolicyName FinalPolicy(const State& state, Side side);

// The checkpoint that the sides start from, if any.
const std::string& StartingModel(const Trial& trial, const State& state);
v1::TaskSpec StartTask(const Trial& trial, const State& state);
absl::StatusOr<Transition> ApplyStart(const Trial& trial, Results results, State& state);

Tasks BlockTasks(const Trial& trial, const State& state);
absl::StatusOr<Transition> ApplyBlock(const Trial& trial, Results results, State& state);

v1::NashConvMeasurement CurrentMeasurement(const Trial& trial, const State& state);
Tasks DeviationTasks(const Trial& trial, State state);
absl::StatusOr<Transition> ApplyDeviations(const Trial& trial, Results results, State& state);

// Null unless the state's is that of its champions, under the trial's config.
Json CurrentAssessment(const Trial& trial, const State& state);
Tasks AssessmentTasks(const Trial& trial, const State& state);
absl::StatusOr<Transition> ApplyAssessment(const Trial& trial, Results results, State& state);

}  // namespace agon::coevolution
