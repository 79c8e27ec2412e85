#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string_view>

#include "base/json.h"
#include "math/match_statistics.h"
#include "math/ratings.h"
#include "play/contestant.h"

namespace agon {

// A match is played in rotations: one opening, with the first contestant in each seat in turn, and
// the second in all the others. With two players, that is a pair of games.
//
// This is some of a match's rotations. Each one's opening and dice come from the seed and its
// number.
struct Round {
  uint64_t seed = 0;
  int first_rotation = 0;
  int rotations = 0;
  int opening_moves = 0;
};

// How many rotations it takes to play this many games.
inline int RotationsFor(const EnvironmentInfo& info, int games) {
  return (games + info.seats - 1) / info.seats;
}

// The first contestant's advantage in a game is its return. If the game is not zero-sum, what the
// second gets in the same seat, from the same opening, is subtracted. This is the most that it can
// be.
double LargestAdvantage(const EnvironmentInfo& info);

// The test with its margin for this game. A range of payoffs is set by rare extremes, so without
// Elo ratings, the same skill moves the score far less. The margin is then a tenth.
SequentialTest ScaledTo(const EnvironmentInfo& info, SequentialTest test);

struct MatchGame {
  // The advantage, as a share of the largest: 1 for a win and -1 for a loss in a duel.
  double result = 0;
  // These two are as Episode has them.
  uint64_t fingerprint = 0;
  uint64_t luck_seed = 0;
  double own_return = 0;
};

// By the first contestant's seat.
using Rotation = std::vector<MatchGame>;

// Cancelled if a stop is requested.
absl::StatusOr<std::vector<Rotation>> PlayRound(const Environment& environment, Contestant& first,
                                                Contestant& second, const Round& round,
                                                const std::stop_token& stop);

// Players without luck repeat their games whenever an opening repeats, and a repeat is no new
// evidence. So the score counts every rotation, but its interval and the test count each only once.
class MatchTally {
 public:
  void Add(std::span<const Rotation> rotations);

  // A rotation's score is its mean result, moved from [-1, 1] to [0, 1].
  const ScoreCounts& scores() const { return scores_; }
  // For a SequentialTest.
  const ScoreCounts& distinct_scores() const { return distinct_scores_; }
  Interval Score() const { return MatchScore(scores_, distinct_rotations()); }

  // The games in which the first contestant's advantage was above 0, at 0 and below it.
  struct Results {
    int64_t wins = 0;
    int64_t draws = 0;
    int64_t losses = 0;
  };
  const Results& results() const { return results_; }
  double MeanReturn() const;

  int64_t rotations() const { return rotations_; }
  int64_t distinct_rotations() const { return std::ssize(rotations_seen_); }
  int64_t distinct_games() const { return std::ssize(games_seen_); }

  // As evidence of the two players' ratings.
  Ratings::Pairing AsPairing(int first, int second) const;

  // The games' counts, and ScoreAsJson's fields.
  Json ToJson() const;

 private:
  ScoreCounts scores_;
  ScoreCounts distinct_scores_;
  Results results_;
  double return_sum_ = 0;
  int64_t rotations_ = 0;
  std::set<uint64_t> games_seen_;
  std::set<uint64_t> rotations_seen_;
};

// The score and the lead in Elo, each with its interval. An infinite lead is null.
Json ScoreAsJson(const Interval& score);

}  // namespace agon
