#pragma once

#include <stop_token>

#include "agon/v1/alphazero.pb.h"
#include "inference/checkpoint.h"
#include "schedule/task_handler.h"

namespace agon::alphazero {

// The output's payload is a SelfPlayResult.
absl::StatusOr<TaskOutput> PlaySelfPlay(const v1::SelfPlayTask& task, const Checkpoint& model,
                                        const std::stop_token& stop);

// `opponent` is null for a fixed opponent.
absl::StatusOr<v1::MatchResult> PlayMatch(const v1::MatchTask& task, const Checkpoint& model,
                                          const Checkpoint* opponent, const std::stop_token& stop);

}  // namespace agon::alphazero
