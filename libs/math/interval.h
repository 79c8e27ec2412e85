#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>

namespace agon {

// An estimate, with the bounds of its confidence interval.
struct Interval {
  double estimate = 0;
  // Both are NaN if there were too few samples for any.
  double low = NAN;
  double high = NAN;

  bool bounded() const { return !std::isnan(low); }
  // For a quantity that cannot leave this range.
  Interval Clamped(double least, double most) const;
};

// 0 for no values.
double Mean(std::span<const double> values);

// The mean of independent values, with Student's 95% interval.
Interval MeanInterval(std::span<const double> values);

// The normal approximation's 95% interval.
Interval NormalInterval(double mean, double standard_error);

// Hoeffding's: with probability 1 - `delta`, the mean of `samples` numbers in a range of width 1 is
// within this of its expectation.
double HoeffdingHalfWidth(int64_t samples, double delta);

inline Interval Around(double estimate, double half_width) {
  return {estimate, estimate - half_width, estimate + half_width};
}

// For people: "0.500 (0.400 to 0.600)".
std::string DescribeInterval(const Interval& interval);

}  // namespace agon
