#include "search/match_statistics.h"

#include <algorithm>
#include <cmath>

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

// Against the hypothesis that the expected score is at most `limit`. No one stake suits every size
// of lead, so the wealth is divided among several.
double PValueAbove(const PairCounts& pairs, double limit) {
  constexpr std::array kStakes = {0.1, 0.2, 0.4, 0.6, 0.9};
  double wealth = 0;
  for (const double stake : kStakes) {
    double log_wealth = 0;
    for (size_t k = 0; k < pairs.size(); ++k) {
      const double score = static_cast<double>(k) / 4;
      log_wealth += static_cast<double>(pairs[k]) * std::log1p(stake * (score / limit - 1));
    }
    wealth += std::exp(log_wealth) / kStakes.size();
  }
  return 1 / std::max(wealth, 1.0);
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

double EloOf(double score) { return 400 * (std::log10(score) - std::log10(1 - score)); }

double SequentialTest::PValue(const PairCounts& pairs) { return PValueAbove(pairs, 0.5); }

SequentialTest::Verdict SequentialTest::Judge(const PairCounts& pairs) const {
  if (PValue(pairs) <= error_rate) return Verdict::kStronger;
  PairCounts second_players = pairs;
  std::ranges::reverse(second_players);
  const double score_at_margin = 1 / (1 + std::pow(10, margin_elo / 400));
  return PValueAbove(second_players, score_at_margin) <= error_rate ? Verdict::kBelowMargin
                                                                    : Verdict::kUndecided;
}

std::string_view VerdictName(SequentialTest::Verdict verdict) {
  constexpr std::array kNames = {"undecided", "stronger", "below_margin"};
  return kNames[static_cast<size_t>(verdict)];
}

}  // namespace agon
