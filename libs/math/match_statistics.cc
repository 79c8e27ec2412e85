#include "math/match_statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/distributions.h"

namespace agon {
namespace {

// The mean of the scores, each raised to `power`.
double Moment(const ScoreCounts& scores, int power) {
  double count = 0;
  double sum = 0;
  for (const auto& [score, times] : scores) {
    count += static_cast<double>(times);
    sum += static_cast<double>(times) * std::pow(score, power);
  }
  return count == 0 ? 0.5 : sum / count;
}

// Against the hypothesis that the expected score is at most `limit`. No one stake suits every size
// of lead, so the wealth is divided among several.
double PValueAbove(const ScoreCounts& scores, double limit) {
  constexpr std::array kStakes = {0.1, 0.2, 0.4, 0.6, 0.9};
  double wealth = 0;
  for (const double stake : kStakes) {
    double log_wealth = 0;
    for (const auto& [score, times] : scores) {
      log_wealth += static_cast<double>(times) * std::log1p(stake * (score / limit - 1));
    }
    wealth += std::exp(log_wealth) / kStakes.size();
  }
  return 1 / std::max(wealth, 1.0);
}

}  // namespace

Interval MatchScore(const ScoreCounts& scores, int64_t distinct_samples) {
  const double score = Moment(scores, 1);
  const auto count = static_cast<double>(distinct_samples);
  // The added samples have the scores 1 and 0.
  const double centre = (count * score + 1) / (count + 2);
  const double variance = (count * Moment(scores, 2) + 1) / (count + 2) - centre * centre;
  const double half_width = NormalHalfWidth95() * std::sqrt(variance / (count + 2));
  return {.estimate = score,
          .low = std::clamp(centre - half_width, 0.0, score),
          .high = std::clamp(centre + half_width, score, 1.0)};
}

double EloOf(double score) { return 400 * (std::log10(score) - std::log10(1 - score)); }

double ScoreOf(double elo) { return 1 / (1 + std::pow(10, -elo / 400)); }

double SequentialTest::PValue(const ScoreCounts& scores) { return PValueAbove(scores, 0.5); }

SequentialTest::Verdict SequentialTest::Judge(const ScoreCounts& scores) const {
  if (PValue(scores) <= error_rate) return Verdict::kStronger;
  ScoreCounts second_players;
  for (const auto& [score, times] : scores) second_players[1 - score] += times;
  const double score_at_margin = ScoreOf(-margin_elo);
  return PValueAbove(second_players, score_at_margin) <= error_rate ? Verdict::kBelowMargin
                                                                    : Verdict::kUndecided;
}

std::string_view VerdictName(SequentialTest::Verdict verdict) {
  constexpr std::array kNames = {"undecided", "stronger", "below_margin"};
  return kNames[static_cast<size_t>(verdict)];
}

}  // namespace agon
