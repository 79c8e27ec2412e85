#pragma once

#include "agon/v1/temporal.pb.h"

namespace agon::temporal {

// What the plan and the handlers agree on, beside the payloads in temporal.proto.

inline constexpr const char* kTrain = "temporal.train";
inline constexpr const char* kExact = "temporal.exact";
inline constexpr const char* kBestResponse = "temporal.best_response";
inline constexpr const char* kDeviations = "temporal.deviations";
inline constexpr const char* kSatisfaction = "temporal.satisfaction";

// An evaluation stores this many of its first episodes as records.
inline constexpr int kRecordedEpisodes = 32;

}  // namespace agon::temporal
