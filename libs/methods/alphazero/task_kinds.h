#pragma once

#include "agon/v1/alphazero.pb.h"
#include "math/match_statistics.h"

namespace agon::alphazero {

// What the plan and the handlers agree on, beside the payloads in alphazero.proto.

inline constexpr const char* kInitialize = "alphazero.initialize";
inline constexpr const char* kTrain = "alphazero.train";
inline constexpr const char* kSelfPlay = "alphazero.self_play";
inline constexpr const char* kMatch = "alphazero.match";
inline constexpr const char* kExact = "alphazero.exact";
inline constexpr const char* kDeviations = "alphazero.deviations";

inline constexpr const char* kBestOpponent = "best";
inline constexpr const char* kLadderOpponent = "ladder";

inline SequentialTest PromotionTest(const v1::EvaluationConfig& config) {
  return {.error_rate = config.promotion_error_rate(), .margin_elo = config.promotion_margin()};
}

}  // namespace agon::alphazero
