#include "play/match.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "search/rollout_evaluator.h"

namespace agon {
namespace {

constexpr int64_t kLargestBatch = 128;
// Fewer games are played at once if their trees could hold more nodes than this.
constexpr int64_t kNodes = 1 << 24;

Json EloAsJson(double score) {
  const double elo = EloOf(score);
  return std::isfinite(elo) ? Json(elo) : Json();
}

uint64_t FingerprintAfter(std::span<const Action> opening, const Game& game,
                          const PlayedGame& played) {
  const std::unique_ptr<State> state = game.NewState();
  for (const Action action : opening) state->Play(action);
  uint64_t hash = state->Hash();
  for (const PlayedMove& move : std::span(played.moves).subspan(opening.size())) {
    hash = Mix(hash + move.action + 1);
  }
  return hash;
}

}  // namespace

std::optional<int> OpponentRollouts(std::string_view name) {
  if (name == "random") return 0;
  int rollouts = 0;
  if (absl::ConsumePrefix(&name, "rollouts:") && absl::SimpleAtoi(name, &rollouts) &&
      rollouts > 0 && rollouts <= kMaxRollouts) {
    return rollouts;
  }
  return std::nullopt;
}

Seat Contestant::TakeSeat(const GameInfo& info, uint64_t seed) {
  if (rolls_out_) queue_ = RolloutQueue(info, seed);
  return {.queue = queue_.get(), .search = search_};
}

absl::StatusOr<std::vector<MatchGame>> PlayRound(const Game& game, Contestant& first,
                                                 Contestant& second, const Round& round,
                                                 const std::stop_token& stop) {
  const Seat own =
      first.TakeSeat(game.info(), DeriveSeed(round.seed, "own_rollouts", round.first_pair));
  const Seat other =
      second.TakeSeat(game.info(), DeriveSeed(round.seed, "rollouts", round.first_pair));
  std::vector<GameSetup> setups;
  for (int pair = 0; pair < round.pairs; ++pair) {
    Rng rng(DeriveSeed(round.seed, "pair", round.first_pair + pair));
    const std::vector<Action> opening = RandomOpening(game, round.opening_moves, rng);
    setups.push_back({{own, other}, opening, rng.Next()});
    setups.push_back({{other, own}, opening, rng.Next()});
  }
  const int64_t simulations = std::max({own.search.simulations, other.search.simulations, 1});
  const int64_t nodes_per_row = kGamesPerBatchRow * simulations * game.info().num_actions;
  const auto batch_size =
      static_cast<int>(std::clamp<int64_t>(kNodes / nodes_per_row, 1, kLargestBatch));
  AGON_ASSIGN_OR_RETURN(const std::vector<PlayedGame> played,
                        PlayGames(game, setups, batch_size, stop));
  std::vector<MatchGame> games(played.size());
  for (int i = 0; i < std::ssize(games); ++i) {
    games[i] = {played[i].outcome.ReturnFor(i % 2),
                FingerprintAfter(setups[i].opening, game, played[i])};
  }
  return games;
}

void MatchTally::Add(std::span<const MatchGame> games) {
  for (size_t i = 0; i < games.size(); i += 2) {
    const int half_points = games[i].result + games[i + 1].result + 2;
    ++pairs_[half_points];
    if (pairs_seen_.emplace(games[i].fingerprint, games[i + 1].fingerprint).second) {
      ++distinct_pairs_[half_points];
    }
  }
  for (const MatchGame& game : games) {
    ++results_[game.result + 1];
    games_seen_.insert(game.fingerprint);
  }
}

Json MatchTally::ToJson() const {
  Json json = {{"wins", results_[2]},
               {"draws", results_[1]},
               {"losses", results_[0]},
               {"distinct_games", games_seen_.size()},
               {"distinct_pairs", pairs_seen_.size()}};
  json.update(ScoreAsJson(Score()));
  return json;
}

Json ScoreAsJson(const ScoreInterval& score) {
  return {{"score", score.score},
          {"low", score.low},
          {"high", score.high},
          {"elo", EloAsJson(score.score)},
          {"elo_low", EloAsJson(score.low)},
          {"elo_high", EloAsJson(score.high)}};
}

}  // namespace agon
