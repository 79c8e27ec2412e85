#pragma once

#include <string>
#include <vector>

#include "agon/v1/alphazero.pb.h"
#include "nn/board_model.h"

namespace agon {

// A shipped config, resolved. The overrides are those of --set.
absl::StatusOr<v1::AlphaZeroConfig> LoadPreset(const std::string& name,
                                               const std::vector<std::string>& overrides = {});

// An untrained model with int8 scales.
absl::StatusOr<BoardModel> CalibratedModel(const v1::AlphaZeroConfig& preset, int blocks,
                                           int channels);

// A task of the first generation, which has the fewest simulations and so the quickest games.
v1::SelfPlayTask FirstSelfPlayTask(const v1::AlphaZeroConfig& preset);

double Median(std::vector<double> values);

}  // namespace agon
