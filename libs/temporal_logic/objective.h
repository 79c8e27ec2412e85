#pragma once

#include <span>
#include <string>
#include <string_view>

#include "temporal_logic/monitor.h"

namespace agon {

// What a probability must be to be certified.
struct Bound {
  bool lower = true;  // >= or >.
  bool strict = false;
  double threshold = 0.5;

  // How far the whole interval is on the right side of the threshold.
  double Margin(double low, double high) const {
    return lower ? low - threshold : threshold - high;
  }
  bool Passes(double margin) const { return strict ? margin > 0 : margin >= 0; }
};

// One probability bound around one formula.
struct Objective {
  Bound bound;
  std::string formula;
  Monitor monitor;
  // As in Formula.
  std::string ambiguity;

  // As ParseObjective reads it.
  std::string ToString() const;
};

// Reads "P >= 0.9 [F goal]", or a bare formula. Errors of syntax start with "column N: ".
absl::StatusOr<Objective> ParseObjective(std::string_view text, std::span<const std::string> atoms);

}  // namespace agon
