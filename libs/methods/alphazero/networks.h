#pragma once

#include <string>

#include "methods/alphazero/games.h"
#include "nn/torch/torch_network.h"

namespace agon::alphazero {

// oneDNN on the CPU, and LibTorch on a GPU.
inline NetworkFactory NetworksOn(const std::string& device) {
  if (device == "cpu") return OnCpu;
  return
      [device](const BoardModel& model) { return std::make_unique<TorchNetwork>(model, device); };
}

}  // namespace agon::alphazero
