#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "agon/v1/tasks.pb.h"

namespace agon {

// auto, cpu, cuda or cuda:N.
bool IsDeviceName(std::string_view name);

// Whether `device`, which is cpu or cuda:N, is one that the name `wanted` allows.
bool DeviceMatches(std::string_view wanted, std::string_view device);

// The agent's best device among those that `wanted` allows.
std::optional<std::string> ChooseDevice(const v1::Agent& agent, std::string_view wanted);

bool CanRun(const v1::Agent& agent, const v1::TaskSpec& task);

// "worker" or "learner".
std::string_view RoleName(v1::Role role);

// For logs: "RUN trial 0 stage 3 task 1".
std::string DescribeTask(const v1::TaskId& id);

}  // namespace agon
