#pragma once

#include <optional>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "agon/v1/alphazero.pb.h"
#include "inference/network.h"

namespace agon::alphazero {

// What the plan and the handlers agree on, beside the payloads in alphazero.proto.

inline constexpr const char* kInitialize = "alphazero.initialize";
inline constexpr const char* kTrain = "alphazero.train";
inline constexpr const char* kSelfPlay = "alphazero.self_play";
inline constexpr const char* kMatch = "alphazero.match";
inline constexpr const char* kExact = "alphazero.exact";
inline constexpr const char* kDeviations = "alphazero.deviations";

inline constexpr const char* kBestOpponent = "best";
inline constexpr int kMaxRollouts = 1'000'000;

// A fixed opponent's playouts a move: 0 for "random", N for "rollouts:N".
inline std::optional<int> OpponentRollouts(std::string_view name) {
  if (name == "random") return 0;
  int rollouts = 0;
  if (absl::ConsumePrefix(&name, "rollouts:") && absl::SimpleAtoi(name, &rollouts) &&
      rollouts > 0 && rollouts <= kMaxRollouts) {
    return rollouts;
  }
  return std::nullopt;
}

inline NetworkShape ShapeOf(const v1::NetworkConfig& network) {
  return {network.blocks(), network.channels(), network.head_channels(), network.hidden_units()};
}

}  // namespace agon::alphazero
