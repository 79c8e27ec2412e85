#pragma once

// Trains a chain of convolutions on the CPU, with the kernels in nn/rows. Each has its batch
// normalisation, its addend and its ReLU. Memory is the limit at these sizes, so all of that is
// done to a position while it is in the nearest cache for a convolution anyway.
//
// Boards are floats by position, row, column and channel. Weights are by output, row, column and
// input.

#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "nn/rows/kernels.h"

namespace agon {

struct TowerShape {
  struct Layer {
    static constexpr int kNoAddend = -1;

    int kernel = 0;
    int outputs = 0;
    bool relu = false;
    // An earlier layer, which no other adds.
    int addend = kNoAddend;
  };

  int rows = 0;
  int columns = 0;
  int inputs = 0;
  // Each reads the one before.
  std::vector<Layer> layers;
};

class Tower {
 public:
  // One layer's, or their gradients.
  struct Parameters {
    float* weights = nullptr;
    float* gains = nullptr;
    float* biases = nullptr;
  };
  struct RunningStatistics {
    float* means = nullptr;
    float* variances = nullptr;
  };

  // Calls `work` once for each number below `count`, on any threads. The results do not depend on
  // how many there are.
  using ForEach = void (*)(int64_t count, absl::FunctionRef<void(int64_t)> work);

  // It keeps its activations in the type that the kernels take.
  static std::unique_ptr<Tower> Create(TowerShape shape, const rows::FloatKernels& kernels,
                                       ForEach for_each);

  virtual ~Tower() = default;

  // The parameters must stay as they are until Backward has returned.
  virtual void Forward(std::span<const Parameters> parameters,
                       std::span<const RunningStatistics> running, std::span<const float> input,
                       float* output) = 0;
  // At most once after each Forward. `of_input` may be null.
  virtual void Backward(const float* of_output, std::span<const Parameters> of_parameters,
                        float* of_input) = 0;
};

}  // namespace agon
