#include "math/match_statistics.h"

#include <algorithm>
#include <cmath>

#include "math/distributions.h"

namespace agon {
namespace {

// The mean of the pairs' scores, each raised to `power`.
double Moment(const PairCounts& pairs, int power) {
  double count = 0;
  double sum = 0;
  for (size_t k = 0; k < pairs.size(); ++k) {
    count += static_cast<double>(pairs[k]);
    sum += static_cast<double>(pairs[k]) * std::pow(static_cast<double>(k) / 4, power);
  }
  return count == 0 ? 0.5 : sum / count;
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

ScoreInterval MatchScore(const PairCounts& pairs, int64_t distinct_pairs) {
  const double score = Moment(pairs, 1);
  const auto count = static_cast<double>(distinct_pairs);
  // The added pairs have the scores 1 and 0.
  const double centre = (count * score + 1) / (count + 2);
  const double variance = (count * Moment(pairs, 2) + 1) / (count + 2) - centre * centre;
  const double half_width = NormalHalfWidth95() * std::sqrt(variance / (count + 2));
  return {.score = score,
          .low = std::clamp(centre - half_width, 0.0, score),
          .high = std::clamp(centre + half_width, score, 1.0)};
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
