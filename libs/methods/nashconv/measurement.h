#pragma once

// The course that a measurement takes in every method: solve the game if that can be done, and
// otherwise sample.

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "agon/v1/config.pb.h"
#include "agon/v1/nashconv.pb.h"
#include "schedule/plan.h"

namespace agon::nashconv {

// `stored` if it was made under `config` and for `subject`, which is all else that its result
// depends on. Otherwise a new one.
v1::NashConvMeasurement Current(const v1::NashConvMeasurement& stored,
                                const v1::NashConvConfig& config, std::string_view subject);

// Whether the next stage is one task that gives an ExactResult.
inline bool TriesExact(const v1::NashConvMeasurement& measurement) {
  return !measurement.exact_ruled_out();
}

inline bool WantsNashConv(const v1::Config& config) {
  return config.calculate_conv() || config.nashconv().has_every();
}

inline bool InsistsOnExact(const v1::Config& config) {
  return WantsNashConv(config) && config.nashconv().mode() == "exact";
}
absl::Status CannotBeExact(std::string_view obstacle);

// Fails if the config insists on an exact value that cannot be had.
absl::Status ApplyExact(const v1::NashConvConfig& config, const v1::TaskResult& result,
                        v1::NashConvMeasurement& measurement);

// Each result is a DeviationResult.
absl::Status ApplySamples(const v1::NashConvConfig& config, double return_range,
                          std::span<const v1::TaskResult> results,
                          v1::NashConvMeasurement& measurement);

// The same, from sums that cover all the episodes.
absl::Status ApplySums(const v1::NashConvConfig& config, double return_range,
                       const v1::DeviationResult& sums, v1::NashConvMeasurement& measurement);

// The first episode and the count for each task. A task has more than `per_task` only if there
// would be very many.
std::vector<std::pair<int, int>> SplitEpisodes(int episodes, int per_task);

}  // namespace agon::nashconv
