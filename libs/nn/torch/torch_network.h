#pragma once

#include <memory>
#include <span>
#include <string>

#include "nn/board_model.h"
#include "search/evaluator.h"

namespace agon {

// A checkpoint's forward pass through LibTorch in half precision, for a GPU. Batch norm is folded
// in, and layers that hold an output stay fp32. A batch is a copy from pinned memory, a CUDA graph
// and a copy back, on a stream of this network's own, so that the batches of several threads
// overlap. LibTorch's failures are thrown, and so is an output that is not finite.
class TorchNetwork final : public Evaluator {
 public:
  // `device` is "cuda:N" or, slowly, "cpu".
  TorchNetwork(const BoardModel& checkpoint, const std::string& device);
  ~TorchNetwork() override;

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override;

  // The same for positions that are already encoded, one after another.
  void Forward(std::span<const uint8_t> encodings, std::span<float> outputs);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace agon
