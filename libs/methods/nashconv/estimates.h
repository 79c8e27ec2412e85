#pragma once

// What a finished measurement says.

#include <cstdint>
#include <string_view>

#include "agon/v1/nashconv.pb.h"
#include "base/json.h"

namespace agon::nashconv {

inline bool IsFinished(const v1::NashConvMeasurement& measurement) {
  return measurement.result_case() != v1::NashConvMeasurement::RESULT_NOT_SET;
}

// "exact", "upper_bound" or "sampled".
std::string_view ModeOf(const v1::NashConvMeasurement& measurement);

// The sum of what each agent gains by deviating, counting a loss as 0.
double ValueOf(const v1::NashConvMeasurement& measurement);

// The fields of `agon nashconv --json`.
Json ToJson(const v1::NashConvMeasurement& measurement);

// Hoeffding's, for all agents' gains at once.
double GainHalfWidth(const v1::SampledResult& result);

void AddPair(double value, double deviating_value, v1::PairedSums& sums);
void AddSums(const v1::PairedSums& more, v1::PairedSums& sums);

}  // namespace agon::nashconv
