#include "methods/alphazero/training_cost.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/memory_limit.h"
#include "search/evaluator.h"

namespace agon::alphazero {
namespace {

// The weights, their gradients, two moments, and the checkpoints that are read and written.
constexpr double kCopiesOfWeights = 12;
// A layer keeps its output from before and after the batch norm.
constexpr double kKeptPerOutput = 2;
// The backward pass works on a few more copies of one layer's output.
constexpr double kWorkingCopies = 4;
// Those that are sampled ahead, and the one in use as floats.
constexpr double kBatchesHeld = 8;

// A multiplication and an addition, once forwards and twice backwards.
constexpr double kOperationsPerProduct = 6;
constexpr double kCpuOperationsPerTask = 6e12;
constexpr double kGpuOperationsPerTask = 6e15;
// A tiny step's time is all overhead.
constexpr double kMostSteps = 10'000;

int64_t WeightsOf(const Layer& layer) {
  return layer.inputs * layer.outputs * (layer.dense() ? 1 : layer.kernel * layer.kernel);
}

// How often a layer is applied to one position.
double CellsOf(const Layer& layer, const GameInfo& game) {
  return layer.dense() ? 1 : game.rows * game.columns;
}

double ActivationsPerPosition(const GameInfo& game, const NetworkShape& shape) {
  double all = 0;
  double largest = 0;
  for (const Layer& layer : NetworkLayers(game, shape)) {
    const double outputs = static_cast<double>(layer.outputs) * CellsOf(layer, game);
    all += outputs;
    largest = std::max(largest, outputs);
  }
  return kKeptPerOutput * all + kWorkingCopies * largest;
}

}  // namespace

int64_t CountWeights(const GameInfo& game, const NetworkShape& shape) {
  int64_t weights = 0;
  for (const Layer& layer : NetworkLayers(game, shape)) weights += WeightsOf(layer);
  return weights;
}

double PositionBytes(const GameInfo& game) {
  return static_cast<double>(game.encoding_size() + sizeof(float) * EvaluationSize(game));
}

absl::Status CheckBatchFits(const GameInfo& game, const NetworkShape& shape, int batch_size,
                            Activations activations) {
  double position_bytes = kBatchesHeld * PositionBytes(game);
  if (activations != Activations::kOnGpu) {
    const double value_bytes = activations == Activations::kBf16 ? 2 : 4;
    position_bytes += value_bytes * ActivationsPerPosition(game, shape);
  }
  const double weight_bytes =
      kCopiesOfWeights * sizeof(float) * static_cast<double>(CountWeights(game, shape));
  return CheckFitsInMemory(
      weight_bytes + batch_size * position_bytes,
      absl::StrCat("training on batches of ", batch_size),
      "lower alphazero.training.batch_size, or use a smaller alphazero.network");
}

int64_t MostStepsPerTask(const GameInfo& game, const NetworkShape& shape, int batch_size,
                         bool on_gpu) {
  double products = 0;
  for (const Layer& layer : NetworkLayers(game, shape)) {
    products += static_cast<double>(WeightsOf(layer)) * CellsOf(layer, game);
  }
  const double allowance = on_gpu ? kGpuOperationsPerTask : kCpuOperationsPerTask;
  return static_cast<int64_t>(
      std::clamp(allowance / (kOperationsPerProduct * products * batch_size), 1.0, kMostSteps));
}

}  // namespace agon::alphazero
