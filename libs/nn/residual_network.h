#pragma once

#include "agon/game.h"
#include "nn/graph.h"

namespace agon {

struct ResidualShape {
  int blocks = 0;
  int channels = 0;
  int head_channels = 0;
  int hidden_units = 0;
};

// Both of these have a 3x3 stem and residual blocks of two 3x3 convolutions. They start close to a
// uniform policy and values of 0.

// Its heads are a 1x1 convolution, a dense layer, and a dense output that holds both the policy and
// the values.
Graph ResidualNetwork(const GameInfo& game, const ResidualShape& shape);

// Its heads work cell by cell, so what they learn in one place serves all. A 1x1 convolution gives
// the logits of the actions at each cell, and another the cell's ownership, if the game has owners.
// A dense layer on the means over the board gives the values, and adds to every logit.
Graph ResidualNetworkWithCellHeads(const GameInfo& game, const ResidualShape& shape,
                                   std::span<const ActionPlace> places);

// Which of the two made the graph.
bool HasCellHeads(const Graph& graph);

}  // namespace agon
