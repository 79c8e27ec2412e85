#pragma once

#include "base/random.h"
#include "games/registry.h"
#include "nn/checkpoint.h"

namespace agon {

// A small model in which no bias, gain or statistic has its neutral value, so that forgetting any
// of them shows.
inline Checkpoint BusyModel(std::string_view game = "connect_four") {
  Checkpoint model = Checkpoint::Untrained(LoadGame(game).value(), {2, 16, 4, 24}, 1);
  Rng rng(2);
  for (auto& [name, tensor] : model.weights) {
    for (float& value : tensor.values) {
      if (tensor.shape.size() == 1) {
        value += static_cast<float>(0.4 * (rng.Uniform() - 0.5));
      } else {
        value *= name == "output.weight" ? 10 : 2;
      }
    }
  }
  return model;
}

}  // namespace agon
