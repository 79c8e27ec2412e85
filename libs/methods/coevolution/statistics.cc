#include "methods/coevolution/statistics.h"

#include <array>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"

namespace agon::coevolution {
namespace {

// The 97.5th percentile of Student's t, to three decimals.
double StudentQuantile(size_t degrees) {
  constexpr std::array kFew = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
  if (degrees <= kFew.size()) return kFew[degrees - 1];
  // Fisher's expansion around the normal's.
  const double inverse = 1 / static_cast<double>(degrees);
  return 1.959964 + inverse * (2.372272 + inverse * (2.822499 + inverse * 2.555850));
}

}  // namespace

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
  const double half = StudentQuantile(values.size() - 1) * std::sqrt(squares / (count - 1) / count);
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
