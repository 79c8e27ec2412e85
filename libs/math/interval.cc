#include "math/interval.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "math/distributions.h"

namespace agon {

Interval Interval::Clamped(double least, double most) const {
  return {estimate, std::clamp(low, least, most), std::clamp(high, least, most)};
}

double Mean(std::span<const double> values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Interval MeanInterval(std::span<const double> values) {
  const double mean = Mean(values);
  if (values.size() < 2) return {mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto count = static_cast<double>(values.size());
  return Around(mean, StudentHalfWidth95(count - 1) * std::sqrt(squares / (count - 1) / count));
}

Interval NormalInterval(double mean, double standard_error) {
  return Around(mean, NormalHalfWidth95() * standard_error);
}

double HoeffdingHalfWidth(int64_t samples, double delta) {
  return std::sqrt(std::log(2 / delta) / (2 * static_cast<double>(samples)));
}

std::string DescribeInterval(const Interval& interval) {
  if (!interval.bounded()) return absl::StrFormat("%.3f", interval.estimate);
  return absl::StrFormat("%.3f (%.3f to %.3f)", interval.estimate, interval.low, interval.high);
}

}  // namespace agon
