#include "search/match_statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace agon {
namespace {

struct Moments {
  double mean;
  double standard_error;
};

Moments Measure(const PairCounts& pairs) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (size_t k = 0; k < pairs.size(); ++k) {
    const double score = static_cast<double>(k) / 4;
    const auto times = static_cast<double>(pairs[k]);
    count += times;
    sum += times * score;
    squares += times * score * score;
  }
  if (count == 0) return {0.5, 0};
  const double mean = sum / count;
  return {mean, std::sqrt((squares / count - mean * mean) / count)};
}

}  // namespace

ScoreInterval MatchScore(const PairCounts& pairs) {
  PairCounts padded = pairs;
  ++padded.front();
  ++padded.back();
  const double score = Measure(pairs).mean;
  const auto [centre, error] = Measure(padded);
  return {.score = score,
          .low = std::clamp(centre - 1.96 * error, 0.0, score),
          .high = std::clamp(centre + 1.96 * error, score, 1.0)};
}

double SignTestPValue(const PairCounts& pairs) {
  const int64_t won = pairs[3] + pairs[4];
  const int64_t decided = won + pairs[0] + pairs[1];
  // Sums P(X = k) from k = decided down to won, in logarithms so that long matches do not
  // underflow.
  double log_chance = -static_cast<double>(decided) * std::numbers::ln2;
  double total = std::exp(log_chance);
  for (int64_t k = decided; k > won; --k) {
    log_chance += std::log(static_cast<double>(k) / static_cast<double>(decided - k + 1));
    total += std::exp(log_chance);
  }
  return std::min(total, 1.0);
}

}  // namespace agon
