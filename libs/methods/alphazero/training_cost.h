#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "agon/game.h"
#include "agon/v1/alphazero_config.pb.h"
#include "nn/graph.h"

// What training a network takes, in memory and in time.
namespace agon::alphazero {

int64_t CountWeights(const Graph& graph);

// Refuses, with the estimate, batches that this machine's memory cannot train on.
absl::Status CheckBatchFits(const GameInfo& game, const Graph& graph,
                            const v1::TrainingConfig& training, bool on_gpu);

// The most steps of one task: about a minute's worth, and at least one. It depends on no clock, so
// that a run's stages are the same on every machine.
int64_t MostStepsPerTask(const Graph& graph, int batch_size, bool on_gpu);

}  // namespace agon::alphazero
