#pragma once

#include <map>
#include <memory>
#include <string>

#include "nn/board_model.h"
#include "search/evaluation_pool.h"

// This process's pooled queues, one for each device.
namespace agon {

inline constexpr int kUsualPooledBatch = 1024;

// For the queues that do not exist yet. Without a call, a GPU has the usual size, and the CPU no
// queue.
void SetPooledBatch(int positions);

// Through the device's queue: LibTorch's network on a GPU, and Agon's own on the CPU. Without a
// queue, it evaluates on the thread that calls it.
std::unique_ptr<Evaluator> EvaluatorOn(const std::string& device, const BoardModel& model);

// By device.
std::map<std::string, EvaluationPool::Counts> PooledCounts();

}  // namespace agon
