#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "agon/game.h"
#include "nn/network.h"

// What training a network takes, in memory and in time.
namespace agon::alphazero {

int64_t CountWeights(const GameInfo& game, const NetworkShape& shape);

// The bytes of one position in a batch or a replay window.
double PositionBytes(const GameInfo& game);

// Where a learner keeps the activations that the backward pass needs.
enum class Activations : uint8_t { kOnGpu, kBf16, kFp32 };

// Refuses, with the estimate, batches that this machine's memory cannot train on.
absl::Status CheckBatchFits(const GameInfo& game, const NetworkShape& shape, int batch_size,
                            Activations activations);

// The most steps of one task: about a minute's worth, and at least one. It depends on no clock, so
// that a run's stages are the same on every machine.
int64_t MostStepsPerTask(const GameInfo& game, const NetworkShape& shape, int batch_size,
                         bool on_gpu);

}  // namespace agon::alphazero
