#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "math/interval.h"

namespace agon {

// How many of a match's independent samples had each score, from 0 to 1. Between equal players,
// the expected score is 0.5.
using ScoreCounts = std::map<double, int64_t>;

// The mean score with a 95% normal interval, as if from `distinct_samples` samples. Scores of 1 and
// 0 are added for the interval, so that a short or uniform match does not claim certainty.
Interval MatchScore(const ScoreCounts& scores, int64_t distinct_samples);

// The lead in Elo rating at which a player expects this score. Infinite at 0 and 1.
double EloOf(double score);
// Its inverse.
double ScoreOf(double elo);

// Decides whether the first player is the stronger. It may be asked after every sample: each wrong
// verdict still has at most the error rate, in a match of any length.
//
// It bets a share of its wealth on each sample, at odds that are fair or worse if the hypothesis
// holds. By Ville's inequality, the wealth then ever reaches 1/p with a chance of at most p.
struct SequentialTest {
  enum class Verdict : uint8_t {
    kUndecided,
    kStronger,
    kBelowMargin,  // Weaker, equal, or stronger by less than the margin.
  };

  double error_rate = 0.05;
  double margin_elo = 50;

  // Against the hypothesis that the first player is no stronger.
  static double PValue(const ScoreCounts& scores);

  Verdict Judge(const ScoreCounts& scores) const;
};

// "undecided", "stronger" or "below_margin".
std::string_view VerdictName(SequentialTest::Verdict verdict);

}  // namespace agon
