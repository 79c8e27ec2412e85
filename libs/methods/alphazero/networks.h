#pragma once

#include <string>

#include "methods/alphazero/games.h"
#include "nn/torch/device_pools.h"

namespace agon::alphazero {

inline NetworkFactory NetworksOn(const std::string& device) {
  return std::bind_front(EvaluatorOn, device);
}

}  // namespace agon::alphazero
