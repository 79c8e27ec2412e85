#pragma once

#include <string>

#include "agon/v1/coordinator.pb.h"
#include "agon/v1/replay_store.pb.h"
#include "schedule/method.h"

namespace agon {

// Ends the platform of a task's result, in place of a CPU's name.
inline constexpr std::string_view kGpuPlatform = "a GPU";

inline constexpr const char* kMetricsView = "metrics.jsonl";
inline constexpr const char* kResultView = "result.json";

// "running", "paused" and so on.
std::string StateName(v1::RunState state);

// An empty trial if it has no commit yet.
const v1::StoredTrial& TrialAt(const v1::GetRunResponse& snapshot, int index);

// A failure holds until the run is next resumed.
bool HasFailed(const v1::RunRecord& run, const v1::TrialRecord& trial);

// All of a run's status that the store can tell: no tasks, and nothing about agents.
absl::StatusOr<v1::RunStatus> DescribeRun(const std::string& run_id,
                                          const v1::GetRunResponse& snapshot,
                                          const Methods& methods);

}  // namespace agon
