#pragma once

// The plan's three kinds of stage. Each Apply function takes the results of the matching tasks,
// updates the state, and leaves Transition::state to its caller.

#include <span>
#include <vector>

#include "agon/v1/temporal.pb.h"
#include "schedule/plan.h"

namespace agon::temporal {

using Tasks = std::vector<v1::TaskSpec>;
using Results = std::span<const v1::TaskResult>;

// With the retry's, once that has begun.
int64_t TotalUpdates(const Trial& trial, const v1::TemporalState& state);

// The next link of a chain that has got to `from`. It lacks only its seed.
v1::TemporalTrainTask NextLink(const Trial& trial, const v1::TemporalChain& from,
                               int64_t total_updates);

Tasks TrainingTasks(const Trial& trial, const v1::TemporalState& state);
absl::StatusOr<Transition> ApplyTraining(const Trial& trial, Results results,
                                         v1::TemporalState& state);

v1::NashConvMeasurement CurrentMeasurement(const Trial& trial, const v1::TemporalState& state);
absl::StatusOr<Tasks> NashConvTasks(const Trial& trial, v1::TemporalState state);
absl::StatusOr<Transition> ApplyNashConv(const Trial& trial, Results results,
                                         v1::TemporalState& state);

// Whether the state's satisfaction is that of its best model, under the trial's config.
bool HasSatisfaction(const Trial& trial, const v1::TemporalState& state);
absl::StatusOr<Tasks> SatisfactionTasks(const Trial& trial, const v1::TemporalState& state);
absl::StatusOr<Transition> ApplySatisfaction(const Trial& trial, Results results,
                                             v1::TemporalState& state);

inline const std::string& BestModel(const v1::TemporalState& state) {
  return state.best().empty() ? state.latest() : state.best();
}

inline int64_t BestGeneration(const v1::TemporalState& state) {
  return state.best().empty() ? state.generation() : state.best_generation();
}

}  // namespace agon::temporal
