#pragma once

#include <map>
#include <memory>

#include "learn/tower.h"
#include "nn/graph.h"
#include "nn/torch/torch_tensors.h"

namespace agon {

// Finds a graph's chains of convolutions, and trains each as a Tower, which is one node of
// LibTorch's autograd. It finds none on a CPU without the kernels.
class FusedChains {
 public:
  // With `bf16`, chains without an output use it if the CPU has it. `graph` must outlive this.
  FusedChains(const Graph& graph, bool bf16);

  bool Covers(LayerId id) const { return covered_[id]; }

  // For a layer that it covers. The first of a chain computes all of it, and the others pass the
  // result on.
  at::Tensor Train(LayerId id, const TorchTensors& weights, const at::Tensor& input) const;

 private:
  struct Chain {
    LayerId last = 0;
    std::unique_ptr<Tower> tower;
  };

  const Graph& graph_;
  std::vector<bool> covered_;
  std::map<LayerId, Chain> chains_;  // By first layer.
};

}  // namespace agon
