#pragma once

// Descriptions of how fitness moved. Each gives {value, ...}, or a null value and a reason. They do
// not show an arms race: the first two also fire on an ordinary learning curve.

#include <cstdint>
#include <span>
#include <vector>

#include "agon/v1/coevolution.pb.h"
#include "base/json.h"

namespace agon::coevolution {

// A side's mean fitness in each generation.
using Curve = std::span<const double>;

// The period of the strongest autocorrelation around the trend, tested against shuffles.
Json Cycling(Curve curve, uint64_t seed);

// The slope over generations 5 to 30.
Json Escalation(Curve curve);

// The generations by which `b` trails `a`.
Json FitnessLag(Curve a, Curve b);

// The correlation of the two sides' changes.
Json CoupledRate(Curve a, Curve b);

// From -1 to 1: how alike the trends against all held-out opponents are. `probes` has a row of
// scores for each probe.
Json Generality(std::span<const std::vector<double>> probes);

// All of them.
Json RedQueenMetrics(const v1::CoevolutionHistory& history, uint64_t seed);

}  // namespace agon::coevolution
