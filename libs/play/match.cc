#include "play/match.h"

#include <algorithm>
#include <cmath>

#include "base/status.h"
#include "play/table_scheduler.h"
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

// A game for each seat and then, unless the game is zero-sum, one among copies of the second.
int GamesPerRotation(const EnvironmentInfo& info) {
  return info.seats + (info.payoffs.zero_sum ? 0 : 1);
}

struct Finished {
  PerPlayer<double> returns{};  // By seat.
  uint64_t fingerprint = 0;
  uint64_t luck_seed = 0;
};

double ReturnAt(const Table& table, const EnvironmentInfo& info, int seat) {
  if (!table.resigned) return table.episode->ReturnOf(seat);
  return table.episode->SeatOf(table.episode->player()) == seat ? info.payoffs.min
                                                                : info.payoffs.max;
}

Rotation ScoreRotation(const EnvironmentInfo& info, std::span<const Finished> games) {
  Rotation rotation;
  for (int seat = 0; seat < info.seats; ++seat) {
    const double own_return = games[seat].returns[seat];
    double advantage = own_return;
    uint64_t fingerprint = games[seat].fingerprint;
    if (!info.payoffs.zero_sum) {
      advantage -= games.back().returns[seat];
      fingerprint = Mix(fingerprint) ^ games.back().fingerprint;
    }
    const double largest = LargestAdvantage(info);
    // Rounding may take a sum of rewards just past the range that its game states.
    const double result = largest > 0 ? std::clamp(advantage / largest, -1.0, 1.0) : 0;
    rotation.push_back({result, fingerprint, games[seat].luck_seed, own_return});
  }
  return rotation;
}

int BatchSize(const Tables& tables) {
  if (tables.game == nullptr) return 1;
  const GameInfo& info = tables.game->info();
  const int64_t nodes_per_row = int64_t{kGamesPerBatchRow} * tables.searches_per_table *
                                std::max(tables.simulations, 1) *
                                NodesPerSimulation(info, info.num_actions);
  return static_cast<int>(std::clamp<int64_t>(kNodes / nodes_per_row, 1, kLargestBatch));
}

}  // namespace

double LargestAdvantage(const EnvironmentInfo& info) {
  const auto [least, most, zero_sum] = info.payoffs;
  return zero_sum ? std::max(most, -least) : most - least;
}

SequentialTest ScaledTo(const EnvironmentInfo& info, SequentialTest test) {
  constexpr double kShareOfMargin = 0.1;
  if (!info.has_elo) test.margin_elo *= kShareOfMargin;
  return test;
}

absl::StatusOr<std::vector<Rotation>> PlayRound(const Environment& environment, Contestant& first,
                                                Contestant& second, const Round& round,
                                                const std::stop_token& stop) {
  const EnvironmentInfo& info = environment.info();
  first.BeginRound(DeriveSeed(round.seed, "own_rollouts", round.first_rotation));
  second.BeginRound(DeriveSeed(round.seed, "rollouts", round.first_rotation));
  const size_t games = GamesPerRotation(info);
  std::vector<std::unique_ptr<Episode>> rotation;
  const auto open = [&](size_t number) {
    const size_t own_seat = number % games;
    if (own_seat == 0) {
      const uint64_t seed = DeriveSeed(round.seed, "pair", round.first_rotation + number / games);
      rotation = environment.StartAlike(GamesPerRotation(info), round.opening_moves, seed);
    }
    Table table{std::move(rotation[own_seat])};
    for (Player player = 0; player < table.episode->players(); ++player) {
      const int seat = table.episode->SeatOf(player);
      table.policies.push_back((std::cmp_equal(seat, own_seat) ? first : second).NewPolicy(seat));
    }
    return table;
  };
  std::vector<Finished> finished(round.rotations * games);
  const auto close = [&](size_t number, const Table& table) {
    for (int seat = 0; seat < info.seats; ++seat) {
      finished[number].returns[seat] = ReturnAt(table, info, seat);
    }
    finished[number].fingerprint = table.episode->Fingerprint();
    finished[number].luck_seed = table.episode->LuckSeed();
  };
  const Tables tables{.count = finished.size(),
                      .open = open,
                      .close = close,
                      .game = environment.game(),
                      .simulations = std::max(first.simulations(), second.simulations()),
                      .searches_per_table = info.seats,
                      .one_at_a_time = first.one_game_at_a_time() || second.one_game_at_a_time()};
  AGON_RETURN_IF_ERROR(PlayTables(tables, BatchSize(tables), stop));

  std::vector<Rotation> rotations;
  for (size_t done = 0; done < finished.size(); done += games) {
    rotations.push_back(ScoreRotation(info, std::span(finished).subspan(done, games)));
  }
  return rotations;
}

void MatchTally::Add(std::span<const Rotation> rotations) {
  for (const Rotation& rotation : rotations) {
    double result_sum = 0;
    uint64_t fingerprint = 0;
    for (const MatchGame& game : rotation) {
      result_sum += game.result;
      fingerprint = Mix(fingerprint + 1) ^ game.fingerprint ^ game.luck_seed;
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

Ratings::Pairing MatchTally::AsPairing(int first, int second) const {
  const auto games = static_cast<double>(results_.wins + results_.draws + results_.losses);
  const double distinct_share =
      static_cast<double>(distinct_rotations()) / static_cast<double>(rotations_);
  return {first, second, Score().estimate, games * distinct_share};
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

Json ScoreAsJson(const Interval& score) {
  return {{"score", score.estimate},
          {"low", score.low},
          {"high", score.high},
          {"elo", EloAsJson(score.estimate)},
          {"elo_low", EloAsJson(score.low)},
          {"elo_high", EloAsJson(score.high)}};
}

}  // namespace agon
