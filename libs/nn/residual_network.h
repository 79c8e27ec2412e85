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

// A 3x3 stem, residual blocks of two 3x3 convolutions, a 1x1 convolution, a dense layer, and a
// dense output that holds both the policy and the values. It starts close to a uniform policy and
// values of 0.
Graph ResidualNetwork(const GameInfo& game, const ResidualShape& shape);

}  // namespace agon
