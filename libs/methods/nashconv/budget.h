#pragma once

#include <cstdint>

namespace agon::nashconv {

// The floor of `count` times `fraction`, which is taken as the decimal that was written: 100 times
// 0.29 is 29, though the nearest double is just below 0.29. Neither may be negative.
int64_t ShareOf(int64_t count, double fraction);

// Training, in whole updates.
struct Budget {
  int64_t updates = 0;
  int64_t steps_per_update = 0;
  // Their product, unless the size of an update has changed along the way.
  int64_t steps = 0;

  // At least one update.
  static Budget Covering(int64_t steps, int64_t steps_per_update);

  // The whole updates that fit in `fraction` of the steps.
  int64_t UpdatesWithin(double fraction) const {
    return ShareOf(steps, fraction) / steps_per_update;
  }
};

}  // namespace agon::nashconv
