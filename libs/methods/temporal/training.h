#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "agon/v1/temporal.pb.h"
#include "methods/temporal/setup.h"

namespace agon::temporal {

// Takes the task's updates, from the model and the carry that it names, if it does. Where a chain
// of such tasks is cut does not affect its last checkpoint.
absl::StatusOr<TaskOutput> Train(const v1::TemporalTrainTask& task, const Setup& setup,
                                 std::optional<Profile> model, const std::string& carry,
                                 const std::string& device, const std::stop_token& stop);

// The handler for the learner's training and for a worker's best response.
absl::StatusOr<TaskOutput> HandleTraining(const TaskContext& context);

}  // namespace agon::temporal
