#pragma once

#include <array>
#include <cstdint>

namespace agon {

// A match is played in pairs: one opening, once from each seat. Entry k counts the pairs in which
// the first player scored k half-points out of four.
using PairCounts = std::array<int64_t, 5>;

struct ScoreInterval {
  double score;  // A win is 1, a draw 0.5.
  double low;
  double high;
};

// The mean score with a 95% normal interval over pairs. One won and one lost pair are added for the
// interval, so that a short or uniform match does not claim certainty.
ScoreInterval MatchScore(const PairCounts& pairs);

// The exact one-sided sign test on pairs won against pairs lost: the chance of a result at least
// this good between equal players.
double SignTestPValue(const PairCounts& pairs);

}  // namespace agon
