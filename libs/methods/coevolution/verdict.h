#pragma once

// Whether a campaign shows an arms race, from what its sides gained against other seeds' champions.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "math/interval.h"
#include "methods/coevolution/brain.h"

namespace agon::coevolution {

inline constexpr int kSeedsForVerdict = 4;

struct ArmGains {
  // Empty for the main arm.
  std::string control;
  std::array<bool, kSides.size()> evolves = {true, true};
  // By side and seed: the final champion's mean win, less the first policy's.
  std::array<std::vector<double>, kSides.size()> gains;
};

// How much more `arm` gained than `other` on the same seeds, in the sum of `sides`. The interval is
// over seeds.
Interval PairedDifference(const ArmGains& arm, const ArmGains& other, std::span<const Side> sides);

// The same, for the sides that evolve in `other`. Beating a frozen side would show nothing.
Interval Lead(const ArmGains& arm, const ArmGains& other);

struct Verdict {
  // GO, PIVOT, STOP or INCONCLUSIVE.
  std::string name;
  std::string reason;
};

// GO needs both sides' gains, and a lead over each of the other arms, to have intervals above zero.
// Where any one of those is truly zero, it then comes at most 2.5% of the time.
Verdict Judge(const ArmGains& arm, std::span<const ArmGains> all_arms);

}  // namespace agon::coevolution
