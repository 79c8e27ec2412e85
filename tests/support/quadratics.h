#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/random.h"
#include "learn/sep_cma.h"

namespace agon {

// The evaluations that sep-CMA-ES needs to bring an axis-parallel quadratic below 1e-8, from all 3s
// with a sigma of 2, and with the usual population of 4 + 3 ln n. `condition` is 1 for the sphere.
// It gives up at `most`.
inline int EvaluationsToSolve(int dimensions, double condition, uint64_t seed, int most) {
  const int population = 4 + static_cast<int>(3 * std::log(dimensions));
  std::vector<double> weights(dimensions);
  for (int i = 0; i < dimensions; ++i) weights[i] = std::pow(condition, i / (dimensions - 1.0));
  SepCma search(std::vector<float>(dimensions, 3), 2);
  int evaluations = 0;
  while (evaluations < most) {
    std::vector<std::pair<double, Floats>> scored(population);
    for (auto& [cost, sample] : scored) {
      sample = search.Sample(DeriveSeed(seed, "sample", evaluations++));
      for (int i = 0; i < dimensions; ++i) cost += weights[i] * sample[i] * sample[i];
    }
    std::ranges::sort(scored);
    if (scored[0].first < 1e-8) break;
    std::vector<Floats> fittest(SepCma::Recombined(population));
    for (size_t i = 0; i < fittest.size(); ++i) fittest[i] = scored[i].second;
    search.Update(fittest, population);
  }
  return evaluations;
}

}  // namespace agon
