#pragma once

#include <algorithm>

#include "base/random.h"
#include "games/action_places.h"
#include "games/registry.h"
#include "nn/board_model.h"
#include "nn/positions.h"
#include "nn/residual_network.h"

namespace agon {

// A small model in which no bias, gain or statistic has its neutral value, so that forgetting any
// of them shows.
inline BoardModel BusyModel(std::string_view game = "connect_four", bool cell_heads = false,
                            const ResidualShape& shape = {2, 16, 4, 24}) {
  const std::shared_ptr<const Game> rules = LoadGame(game).value();
  BoardModel model = BoardModel::Untrained(
      rules,
      cell_heads ? ResidualNetworkWithCellHeads(rules->info(), shape, FindActionPlaces(*rules))
                 : ResidualNetwork(rules->info(), shape),
      1);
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

// Targets that depend on the position: the first legal action, and a value.
inline Positions FirstActionLesson(const Game& game, uint64_t seed) {
  Positions batch = RandomPositions(game, 32, seed);
  const size_t actions = game.info().num_actions;
  for (size_t i = 0; i < batch.size(); ++i) {
    *std::ranges::find(std::span(batch.policies).subspan(i * actions, actions), 0) = 1;
    batch.values[i] = batch.encodings[i * game.info().encoding_size()] != 0 ? 0.5 : -0.5;
  }
  // Every third cell's owner stays unknown.
  for (size_t cell = 0; cell < batch.ownership.size(); ++cell) {
    if (cell % 3 != 0) batch.ownership[cell] = batch.encodings[cell * game.info().planes];
  }
  return batch;
}

}  // namespace agon
