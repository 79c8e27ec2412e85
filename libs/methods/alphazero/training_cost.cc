#include "methods/alphazero/training_cost.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/memory_limit.h"
#include "math/simd.h"
#include "nn/parameters.h"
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

double ActivationsPerPosition(const Graph& graph) {
  double all = 0;
  double largest = 0;
  for (const Layer& layer : graph.layers().subspan(1)) {
    const auto outputs = static_cast<double>(layer.shape.size());
    all += outputs;
    largest = std::max(largest, outputs);
  }
  return kKeptPerOutput * all + kWorkingCopies * largest;
}

}  // namespace

int64_t CountWeights(const Graph& graph) {
  int64_t weights = 0;
  for (const Parameter& parameter : ParametersOf(graph)) weights += parameter.size();
  return weights;
}

absl::Status CheckBatchFits(const GameInfo& game, const Graph& graph,
                            const v1::TrainingConfig& training, bool on_gpu) {
  double position_bytes = kBatchesHeld * static_cast<double>(game.encoding_size() +
                                                             sizeof(float) * EvaluationSize(game));
  // A GPU keeps the activations that the backward pass needs in its own memory.
  if (!on_gpu) {
    const std::string& precision = training.precision();
    const bool bf16 = precision != "fp32" && CpuHasBf16();
    position_bytes += (bf16 ? 2 : 4) * ActivationsPerPosition(graph);
  }
  const double weight_bytes =
      kCopiesOfWeights * sizeof(float) * static_cast<double>(CountWeights(graph));
  return CheckFitsInMemory(
      weight_bytes + training.batch_size() * position_bytes,
      absl::StrCat("training on batches of ", training.batch_size()),
      "lower alphazero.training.batch_size, or use a smaller alphazero.network");
}

int64_t MostStepsPerTask(const Graph& graph, int batch_size, bool on_gpu) {
  const double products = CountProducts(graph);
  const double allowance = on_gpu ? kGpuOperationsPerTask : kCpuOperationsPerTask;
  return static_cast<int64_t>(
      std::clamp(allowance / (kOperationsPerProduct * products * batch_size), 1.0, kMostSteps));
}

}  // namespace agon::alphazero
