#include "play/match.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "search/rollout_evaluator.h"
#include "search/search_memory.h"

namespace agon {
namespace {

constexpr int64_t kLargestBatch = 128;
// Fewer games are played at once if their trees could hold more nodes than this.
constexpr int64_t kNodes = 1 << 24;

Json EloAsJson(double score) {
  const double elo = EloOf(score);
  return std::isfinite(elo) ? Json(elo) : Json();
}

uint64_t MatchFingerprint(const Game& game, const GameSetup& setup, const PlayedGame& played) {
  const std::unique_ptr<State> state = game.NewState();
  for (const Action action : setup.opening) state->Play(action);
  uint64_t hash = state->Hash();
  // Dice that fall the same way twice are new evidence.
  if (state->has_chance()) hash ^= setup.chance_seed;
  for (const PlayedMove& move : std::span(played.moves).subspan(setup.opening.size())) {
    hash = Mix(hash + move.action + 1);
  }
  return hash;
}

// A game for each seat and then, unless the game is zero-sum, one among copies of `other`.
void AddRotation(const Game& game, const Seat& own, const Seat& other, int opening_moves,
                 uint64_t seed, std::vector<GameSetup>& setups) {
  const int players = game.info().players;
  Rng rng(seed);
  GameSetup setup{.opening = RandomOpening(game, opening_moves, rng),
                  .chance_seed = DeriveSeed(seed, "chance")};
  for (Player seat = 0; seat < players + (PayoffsOf(game.info()).zero_sum ? 0 : 1); ++seat) {
    setup.seats.assign(players, other);
    if (seat < players) setup.seats[seat] = own;
    setup.seed = rng.Next();
    setups.push_back(setup);
  }
}

// From the games of AddRotation.
Rotation ScoreRotation(const Game& game, std::span<const GameSetup> setups,
                       std::span<const PlayedGame> played) {
  const bool zero_sum = PayoffsOf(game.info()).zero_sum;
  Rotation rotation;
  for (Player seat = 0; seat < game.info().players; ++seat) {
    const double own_return = played[seat].returns[seat];
    const double advantage = own_return - (zero_sum ? 0 : played.back().returns[seat]);
    uint64_t fingerprint = MatchFingerprint(game, setups[seat], played[seat]);
    if (!zero_sum)
      fingerprint = Mix(fingerprint) ^ MatchFingerprint(game, setups.back(), played.back());
    rotation.push_back({advantage / LargestAdvantage(game.info()), fingerprint, own_return});
  }
  return rotation;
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

double LargestAdvantage(const GameInfo& info) {
  const Payoffs payoffs = PayoffsOf(info);
  return payoffs.zero_sum ? std::max(payoffs.max, -payoffs.min) : payoffs.max - payoffs.min;
}

absl::StatusOr<std::vector<Rotation>> PlayRound(const Game& game, Contestant& first,
                                                Contestant& second, const Round& round,
                                                const std::stop_token& stop) {
  const GameInfo& info = game.info();
  const Seat own =
      first.TakeSeat(info, DeriveSeed(round.seed, "own_rollouts", round.first_rotation));
  const Seat other =
      second.TakeSeat(info, DeriveSeed(round.seed, "rollouts", round.first_rotation));
  std::vector<GameSetup> setups;
  for (int i = 0; i < round.rotations; ++i) {
    AddRotation(game, own, other, round.opening_moves,
                DeriveSeed(round.seed, "pair", round.first_rotation + i), setups);
  }
  const int64_t simulations = std::max({own.search.simulations, other.search.simulations, 1});
  const int64_t nodes_per_row =
      kGamesPerBatchRow * simulations * NodesPerSimulation(info, info.num_actions);
  const auto batch_size =
      static_cast<int>(std::clamp<int64_t>(kNodes / nodes_per_row, 1, kLargestBatch));
  AGON_ASSIGN_OR_RETURN(const std::vector<PlayedGame> played,
                        PlayGames(game, setups, batch_size, stop));
  std::vector<Rotation> rotations;
  for (int i = 0; i < round.rotations; ++i) {
    const size_t games = setups.size() / round.rotations;
    rotations.push_back(ScoreRotation(game, std::span(setups).subspan(i * games, games),
                                      std::span(played).subspan(i * games, games)));
  }
  return rotations;
}

void MatchTally::Add(std::span<const Rotation> rotations) {
  for (const Rotation& rotation : rotations) {
    double result_sum = 0;
    uint64_t fingerprint = 0;
    for (const MatchGame& game : rotation) {
      result_sum += game.result;
      fingerprint = Mix(fingerprint + 1) ^ game.fingerprint;
      return_sum_ += game.own_return;
      results_.wins += game.result > 0 ? 1 : 0;
      results_.draws += game.result == 0 ? 1 : 0;
      results_.losses += game.result < 0 ? 1 : 0;
      games_seen_.insert(game.fingerprint);
    }
    const double score = (result_sum / static_cast<double>(rotation.size()) + 1) / 2;
    ++rotations_;
    ++scores_[score];
    if (rotations_seen_.insert(fingerprint).second) ++distinct_scores_[score];
  }
}

double MatchTally::MeanReturn() const {
  return return_sum_ / static_cast<double>(results_.wins + results_.draws + results_.losses);
}

Json MatchTally::ToJson() const {
  Json json = {{"wins", results_.wins},
               {"draws", results_.draws},
               {"losses", results_.losses},
               {"distinct_games", distinct_games()},
               {"distinct_pairs", distinct_rotations()}};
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
