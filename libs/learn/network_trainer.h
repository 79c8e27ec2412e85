#pragma once

#include <memory>
#include <span>
#include <string>

#include "nn/board_model.h"
#include "nn/positions.h"

namespace agon {

// Trains a board-game network with LibTorch, whose failures are thrown.
class NetworkTrainer {
 public:
  struct StepOptions {
    double learning_rate = 0;
    double weight_decay = 0;
    double value_weight = 1;
    // For a network with an ownership output.
    double ownership_weight = 0;
  };

  struct Losses {
    double policy = 0;     // Cross-entropy over the legal actions.
    double value = 0;      // Squared error.
    double ownership = 0;  // Squared error, as a mean over the cells.
  };

  // In kBf16, layers that hold no output compute in bf16: on a CPU, only convolutions. Weights,
  // batch norm's statistics, losses and the optimiser stay fp32. bf16 has fp32's range, so losses
  // need no scaling.
  enum class Arithmetic : uint8_t { kFp32, kBf16 };

  static Arithmetic FastestArithmetic(const std::string& device);

  // With kMuon, AdamW still trains biases, gains and the outputs' layers.
  enum class Optimizer : uint8_t { kAdamW, kMuon };

  // `device` is "cpu" or "cuda[:N]".
  NetworkTrainer(const BoardModel& checkpoint, const std::string& device,
                 Arithmetic arithmetic = Arithmetic::kFp32,
                 Optimizer optimizer = Optimizer::kAdamW);
  ~NetworkTrainer();

  // On a GPU it only queues the step, once the one before has begun.
  void Step(const Positions& batch, const StepOptions& options);

  // The means over the steps that this trainer has taken.
  Losses MeanLosses() const;

  // Inference in eager mode, with the outputs of CpuNetwork::Forward.
  void Forward(std::span<const uint8_t> encodings, std::span<float> outputs);

  // Replaces the weights, optimiser state and step count, and drops the int8 scales.
  void SaveTo(BoardModel& checkpoint) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace agon
