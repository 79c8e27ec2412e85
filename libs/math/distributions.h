#pragma once

// The distributions that intervals and tests use. It keeps Boost.Math, which is slow to compile, in
// one file.

namespace agon {

// How many standard errors a two-sided 95% interval reaches to each side.
double NormalHalfWidth95();
double StudentHalfWidth95(double degrees_of_freedom);

// The chance that Student's t is at least `t` away from 0.
double StudentTwoSidedP(double t, double degrees_of_freedom);

}  // namespace agon
