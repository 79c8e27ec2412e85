#pragma once

// What the plan and the handlers agree on, beside the payloads in coevolution.proto.

#include "agon/v1/coevolution.pb.h"

namespace agon::coevolution {

// For learners.
inline constexpr const char* kStart = "coevolution.start";
inline constexpr const char* kSearchStep = "coevolution.search_step";
inline constexpr const char* kArchive = "coevolution.archive";

// For workers.
inline constexpr const char* kCandidate = "coevolution.candidate";
inline constexpr const char* kSeries = "coevolution.series";
inline constexpr const char* kExact = "coevolution.exact";
inline constexpr const char* kDynamics = "coevolution.dynamics";

}  // namespace agon::coevolution
