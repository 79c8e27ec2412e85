#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "agon/v1/alphazero.pb.h"
#include "nn/board_model.h"
#include "schedule/task_handler.h"
#include "search/evaluator.h"

namespace agon::alphazero {

// Makes what runs a model.
using NetworkFactory = std::function<std::unique_ptr<Evaluator>(const BoardModel&)>;

std::unique_ptr<Evaluator> OnCpu(const BoardModel& model);

// A CPU gains nothing from large batches, and so many games' trees would not fit its caches.
v1::SelfPlayTask FittedToCpu(v1::SelfPlayTask task);

// The output's payload is a SelfPlayResult.
absl::StatusOr<TaskOutput> PlaySelfPlay(const v1::SelfPlayTask& task, const BoardModel& model,
                                        const std::stop_token& stop,
                                        const NetworkFactory& network = OnCpu);

// `opponent` is null for a fixed opponent.
absl::StatusOr<v1::MatchResult> PlayMatch(const v1::MatchTask& task, const BoardModel& model,
                                          const BoardModel* opponent, const std::stop_token& stop,
                                          const NetworkFactory& network = OnCpu);

}  // namespace agon::alphazero
