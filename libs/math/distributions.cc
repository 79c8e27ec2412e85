#include "math/distributions.h"

#include <cmath>

#include "boost/math/distributions/normal.hpp"
#include "boost/math/distributions/students_t.hpp"

namespace agon {
namespace {

constexpr double kUpperQuantile = 0.975;

}  // namespace

double NormalHalfWidth95() { return quantile(boost::math::normal(), kUpperQuantile); }

double StudentHalfWidth95(double degrees_of_freedom) {
  return quantile(boost::math::students_t(degrees_of_freedom), kUpperQuantile);
}

double StudentTwoSidedP(double t, double degrees_of_freedom) {
  return 2 * cdf(boost::math::students_t(degrees_of_freedom), -std::abs(t));
}

}  // namespace agon
