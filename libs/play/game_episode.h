#pragma once

#include <memory>
#include <vector>

#include "play/episode.h"
#include "search/search.h"

// Episodes of games with turns.

namespace agon {

struct GameStart {
  // Moves played before the policies take over. They must leave the game unfinished.
  std::vector<Action> opening;
  // For the policies.
  uint64_t seed = 0;
  // For chance's moves. Games that share it get the same dice, as far as they need the same.
  uint64_t chance_seed = 0;
};

struct PlayedMove {
  Action action = 0;
  PerPlayer<float> scores{};  // After the move.
  // Without actions for opening moves, random ones and chance's.
  SearchResult search;
};

struct PlayedGame {
  std::vector<PlayedMove> moves;
  Outcome outcome;
  PerPlayer<double> returns{};

  // Equal for games with the same moves.
  uint64_t Fingerprint() const;
};

// Whether games from one start differ: by dice, or since players who hide something must draw lots.
inline bool VariesByItself(const GameInfo& info) {
  return info.num_chance_actions > 0 || info.hidden_information;
}

// Up to `length` uniformly random moves, with chance's between them, that leave the game
// unfinished.
std::vector<Action> RandomOpening(const Game& game, int length, Rng& rng);

// Players are paid at the end. A small network sees the position's encoding.
class GameEpisode final : public Episode {
 public:
  GameEpisode(const Game& game, const GameStart& start);

  Player player() const override { return state_->mover(); }
  std::span<const Action> LegalActions() override;
  Observation Observe() override;
  const State* position() const override { return state_.get(); }
  std::vector<Action> History() const override;
  Rng& rng() override { return rng_; }

  int players() const override { return info_.players; }
  bool over() const override { return !payouts_.empty(); }
  std::span<const Payout> Play(Action action) override;
  double ReturnOf(int seat) const override { return played_.returns[seat]; }
  // Equal for games that open with the same position, and go on with the same dice and moves.
  uint64_t Fingerprint() const override { return fingerprint_; }
  uint64_t LuckSeed() const override { return luck_seed_; }

  // All its moves so far, and at the end its result.
  PlayedGame& played() { return played_; }
  // The last of them that a policy chose.
  PlayedMove& last_choice() { return played_.moves[last_choice_]; }

 private:
  void Record(Action action);
  void PlayUntilAChoice();

  const GameInfo& info_;
  std::unique_ptr<State> state_;
  Rng rng_;
  Rng chance_rng_;
  PlayedGame played_;
  size_t last_choice_ = 0;
  uint64_t fingerprint_ = 0;
  uint64_t luck_seed_;
  std::vector<Payout> payouts_;
  std::vector<Action> legal_;
  std::vector<float> observation_;
};

std::unique_ptr<Environment> EnvironmentOf(std::shared_ptr<const Game> game);

}  // namespace agon
