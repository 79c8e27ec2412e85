#include "methods/coevolution/statistics.h"

#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "math/distributions.h"

namespace agon::coevolution {

double Mean(std::span<const double> values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Json MeanInterval(std::span<const double> values) {
  const double mean = Mean(values);
  if (values.size() < 2) return {{"mean", mean}, {"low", nullptr}, {"high", nullptr}};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto count = static_cast<double>(values.size());
  const double half = StudentHalfWidth95(count - 1) * std::sqrt(squares / (count - 1) / count);
  return {{"mean", mean}, {"low", mean - half}, {"high", mean + half}};
}

std::string DescribeInterval(const Json& interval) {
  const auto text = [&](const char* key) {
    return absl::StrFormat("%.3f", interval.at(key).get<double>());
  };
  if (interval.at("low").is_null()) return text("mean");
  return absl::StrFormat("%s (%s to %s)", text("mean"), text("low"), text("high"));
}

}  // namespace agon::coevolution
