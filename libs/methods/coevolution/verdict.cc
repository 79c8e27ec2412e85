#include "methods/coevolution/verdict.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace agon::coevolution {

Interval PairedDifference(const ArmGains& arm, const ArmGains& other, std::span<const Side> sides) {
  std::vector<double> differences(arm.gains[kPrey].size());
  for (const Side side : sides) {
    for (size_t seed = 0; seed < differences.size(); ++seed) {
      differences[seed] += arm.gains[side][seed] - other.gains[side][seed];
    }
  }
  return MeanInterval(differences);
}

Interval Lead(const ArmGains& arm, const ArmGains& other) {
  std::vector<Side> sides(kSides.begin(), kSides.end());
  std::erase_if(sides, [&](Side side) { return !other.evolves[side]; });
  return PairedDifference(arm, other, sides);
}

Verdict Judge(const ArmGains& arm, std::span<const ArmGains> all_arms) {
  if (std::ssize(arm.gains[kPrey]) < kSeedsForVerdict) {
    return {"INCONCLUSIVE", absl::StrCat("a verdict needs ", kSeedsForVerdict, " seeds")};
  }
  const bool prey_gain = MeanInterval(arm.gains[kPrey]).low > 0;
  const bool predators_gain = MeanInterval(arm.gains[kPredator]).low > 0;
  if (!prey_gain && !predators_gain) return {"STOP", "neither side gains against other seeds"};
  if (!prey_gain || !predators_gain) {
    return {"PIVOT", absl::StrCat("only the ", NameOf(prey_gain ? kPrey : kPredator),
                                  " side gains against other seeds")};
  }
  const std::string both = "both sides gain against other seeds";
  if (all_arms.size() == 1) {
    return {"INCONCLUSIVE", both + ", but GO needs controls: set coevolution.controls to true"};
  }
  std::vector<std::string> unbeaten;
  for (const ArmGains& other : all_arms) {
    if (other.control == arm.control || Lead(arm, other).low > 0) continue;
    unbeaten.push_back(other.control.empty() ? "the main arm" : other.control);
  }
  if (unbeaten.empty()) return {"GO", both + ", and by more than every control"};
  return {"PIVOT", absl::StrCat(both, ", but not by more than ", absl::StrJoin(unbeaten, " or "))};
}

}  // namespace agon::coevolution
