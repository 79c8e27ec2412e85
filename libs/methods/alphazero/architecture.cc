#include "methods/alphazero/architecture.h"

#include "games/action_places.h"
#include "nn/residual_network.h"

namespace agon::alphazero {
namespace {

ResidualShape ShapeOf(const v1::NetworkConfig& config) {
  return {config.blocks(), config.channels(), config.head_channels(), config.hidden_units()};
}

}  // namespace

absl::StatusOr<Graph> NetworkFor(const Game& game, const v1::NetworkConfig& config) {
  if (config.heads() != kCellHeads) return ResidualNetwork(game.info(), ShapeOf(config));
  const std::vector<ActionPlace> places = FindActionPlaces(game);
  if (!places.empty()) return ResidualNetworkWithCellHeads(game.info(), ShapeOf(config), places);
  return absl::InvalidArgumentError("cannot be cells: the actions of " + game.info().spec +
                                    " have no places on its board");
}

Graph NetworkOfSize(const GameInfo& game, const v1::NetworkConfig& config) {
  if (config.heads() != kCellHeads) return ResidualNetwork(game, ShapeOf(config));
  return ResidualNetworkWithCellHeads(game, ShapeOf(config),
                                      std::vector<ActionPlace>(game.num_actions));
}

}  // namespace agon::alphazero
