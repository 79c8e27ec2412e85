#pragma once

#include <functional>
#include <memory>
#include <span>

#include "nn/checkpoint.h"

namespace agon {

// Sees each layer's result, a part of the batch at a time.
using LayerObserver = std::function<void(LayerId layer, std::span<const float> activations)>;

// One way to run a board game's graph on the calling thread.
class CpuBackend {
 public:
  virtual ~CpuBackend() = default;

  // For each position, writes its policy, and then its values from before their tanh.
  virtual void Run(std::span<const uint8_t> encodings, std::span<float> outputs) = 0;
};

// For any graph. oneDNN's failures are thrown. An observer needs fp32.
std::unique_ptr<CpuBackend> MakeOneDnnBackend(const Network& network, Precision precision,
                                              LayerObserver observer);

// In int8, on the kernels in nn/rows. It keeps a few positions in the nearest cache from the first
// layer to the last, and is as quick for one as for many. Null if they do not cover the graph, or
// this CPU.
std::unique_ptr<CpuBackend> MakeFusedBackend(const Network& network);

}  // namespace agon
