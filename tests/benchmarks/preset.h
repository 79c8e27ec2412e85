#pragma once

#include <vector>

#include "agon/v1/alphazero.pb.h"
#include "inference/checkpoint.h"

namespace agon {

// configs/connect_four.yaml, resolved.
absl::StatusOr<v1::AlphaZeroConfig> ConnectFourPreset();

// An untrained model with int8 scales.
absl::StatusOr<Checkpoint> CalibratedModel(const v1::AlphaZeroConfig& preset, int blocks,
                                           int channels);

// A task of the first generation, which has the fewest simulations and so the quickest games.
v1::SelfPlayTask FirstSelfPlayTask(const v1::AlphaZeroConfig& preset);

double Median(std::vector<double> values);

}  // namespace agon
