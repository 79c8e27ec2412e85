#pragma once

#include <string>

#include "agon/v1/alphazero.pb.h"

namespace agon::alphazero {

// Says how a run has stopped learning, and the likely cause. Empty if it seems well. `model` is the
// one that has just been trained.
std::string DescribeStall(const v1::AlphaZeroConfig& config, const v1::AlphaZeroState& state,
                          const v1::PublishedModel& model);

}  // namespace agon::alphazero
