#pragma once

#include "agon/v1/alphazero.pb.h"
#include "math/match_statistics.h"
#include "nn/residual_network.h"

namespace agon::alphazero {

// What the plan and the handlers agree on, beside the payloads in alphazero.proto.

inline constexpr const char* kInitialize = "alphazero.initialize";
inline constexpr const char* kTrain = "alphazero.train";
inline constexpr const char* kSelfPlay = "alphazero.self_play";
inline constexpr const char* kMatch = "alphazero.match";
inline constexpr const char* kExact = "alphazero.exact";
inline constexpr const char* kDeviations = "alphazero.deviations";

inline constexpr const char* kBestOpponent = "best";

inline SequentialTest PromotionTest(const v1::EvaluationConfig& config) {
  return {.error_rate = config.promotion_error_rate(), .margin_elo = config.promotion_margin()};
}

inline Graph NetworkFor(const GameInfo& game, const v1::NetworkConfig& config) {
  return ResidualNetwork(
      game, {config.blocks(), config.channels(), config.head_channels(), config.hidden_units()});
}

}  // namespace agon::alphazero
