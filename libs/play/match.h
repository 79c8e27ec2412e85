#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string_view>

#include "base/json.h"
#include "math/match_statistics.h"
#include "play/batched_play.h"

namespace agon {

inline constexpr int kMaxRollouts = 1'000'000;

// A fixed opponent's playouts a move: 0 for "random", N for "rollouts:N".
std::optional<int> OpponentRollouts(std::string_view name);

// One side of a match. One thread uses it.
class Contestant {
 public:
  Contestant(const GameInfo& info, std::unique_ptr<Evaluator> network, const SearchOptions& search)
      : queue_(std::make_unique<EvaluationQueue>(info, std::move(network))), search_(search) {}
  // A fixed opponent.
  explicit Contestant(int rollouts) : search_{.simulations = rollouts}, rolls_out_(rollouts > 0) {}

  // Valid until the next call.
  Seat TakeSeat(const GameInfo& info, uint64_t seed);

 private:
  std::unique_ptr<EvaluationQueue> queue_;
  SearchOptions search_;
  bool rolls_out_ = false;
};

// Some of a match's pairs. A pair's opening comes from the seed and the pair's number.
struct Round {
  uint64_t seed = 0;
  int first_pair = 0;
  int pairs = 0;
  int opening_moves = 0;
};

struct MatchGame {
  int result = 0;  // 1, 0 or -1 for the first contestant.
  // Equal for games that open with the same position, and go on with the same moves.
  uint64_t fingerprint = 0;
};

// Both games of the first pair, and so on. Cancelled if a stop is requested.
absl::StatusOr<std::vector<MatchGame>> PlayRound(const Game& game, Contestant& first,
                                                 Contestant& second, const Round& round,
                                                 const std::stop_token& stop);

// Players without luck repeat their games whenever an opening repeats, and a repeat is no new
// evidence. So the score counts every pair, but its interval and the test count each only once.
class MatchTally {
 public:
  // Takes whole pairs, as PlayRound gives them.
  void Add(std::span<const MatchGame> games);

  const PairCounts& pairs() const { return pairs_; }
  // For a SequentialTest.
  const PairCounts& distinct_pairs() const { return distinct_pairs_; }
  ScoreInterval Score() const { return MatchScore(pairs_, std::ssize(pairs_seen_)); }

  // The games' counts, and ScoreAsJson's fields.
  Json ToJson() const;

 private:
  PairCounts pairs_{};
  PairCounts distinct_pairs_{};
  std::array<int64_t, 3> results_{};  // Lost, drawn, won.
  std::set<uint64_t> games_seen_;
  std::set<std::pair<uint64_t, uint64_t>> pairs_seen_;
};

// The score and the lead in Elo, each with its interval. An infinite lead is null.
Json ScoreAsJson(const ScoreInterval& score);

}  // namespace agon
