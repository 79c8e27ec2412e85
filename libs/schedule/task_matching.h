#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "agon/v1/tasks.pb.h"

namespace agon {

// The one kind of task that belongs to no method.
inline constexpr const char* kReportTask = "report";

// The agent's best device among those that `wanted` allows.
std::optional<std::string> ChooseDevice(const v1::Agent& agent, std::string_view wanted);

bool CanRun(const v1::Agent& agent, const v1::TaskSpec& task);

// "worker" or "learner".
std::string_view RoleName(v1::Role role);

// For logs: "RUN trial 0 stage 3 task 1".
std::string DescribeTask(const v1::TaskId& id);

}  // namespace agon
