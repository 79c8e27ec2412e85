#include "agon/rng.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace agon {

double Rng::Normal() {
  const double radius = std::sqrt(-2 * std::log(Uniform()));
  return radius * std::cos(2 * std::numbers::pi * Uniform());
}

// Marsaglia and Tsang's squeeze method.
double Rng::Gamma(double shape) {
  double boost = 1;
  if (shape < 1) {
    boost = std::pow(Uniform(), 1 / shape);
    shape += 1;
  }
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = Normal();
    const double root = 1 + x / std::sqrt(9 * d);
    if (root <= 0) continue;
    const double v = root * root * root;
    if (std::log(Uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return boost * d * v;
  }
}

size_t Rng::Weighted(std::span<const float> weights) {
  double remaining = Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  size_t chosen = 0;
  for (size_t i = 0; i < weights.size() && remaining >= 0; ++i) {
    if (weights[i] <= 0) continue;
    chosen = i;
    remaining -= weights[i];
  }
  return chosen;
}

}  // namespace agon
