#include "play/game_episode.h"

#include <algorithm>

#include "base/random.h"
#include "games/chance.h"

namespace agon {
namespace {

uint64_t WithMove(uint64_t fingerprint, Action action) { return Mix(fingerprint + action + 1); }

class GameEnvironment final : public Environment {
 public:
  explicit GameEnvironment(std::shared_ptr<const Game> game)
      : Environment({.name = game->info().spec,
                     .seats = game->info().players,
                     .payoffs = PayoffsOf(game->info()),
                     .has_elo = game->info().players == 2 && !game->info().payoffs}),
        game_(std::move(game)) {}

  const Game* game() const override { return game_.get(); }

  std::vector<std::unique_ptr<Episode>> StartAlike(int count, int opening_moves,
                                                   uint64_t seed) const override {
    Rng rng(seed);
    GameStart start{.opening = RandomOpening(*game_, opening_moves, rng),
                    .chance_seed = DeriveSeed(seed, "chance")};
    std::vector<std::unique_ptr<Episode>> episodes(count);
    for (std::unique_ptr<Episode>& episode : episodes) {
      start.seed = rng.Next();
      episode = std::make_unique<GameEpisode>(*game_, start);
    }
    return episodes;
  }

 private:
  std::shared_ptr<const Game> game_;
};

}  // namespace

uint64_t PlayedGame::Fingerprint() const {
  uint64_t hash = 0;
  for (const PlayedMove& move : moves) hash = WithMove(hash, move.action);
  return hash;
}

std::vector<Action> RandomOpening(const Game& game, int length, Rng& rng) {
  std::vector<Action> opening;
  const std::unique_ptr<State> state = game.NewState();
  while (state->moves_played() < length) {
    const Action action = RandomMove(*state, rng);
    state->Play(action);
    if (state->outcome()) break;
    opening.push_back(action);
  }
  return opening;
}

GameEpisode::GameEpisode(const Game& game, const GameStart& start)
    : info_(game.info()),
      state_(game.NewState()),
      rng_(start.seed),
      chance_rng_(start.chance_seed),
      luck_seed_(VariesByItself(info_) ? start.chance_seed : 0) {
  for (const Action action : start.opening) Record(action);
  fingerprint_ = state_->Hash();
  PlayUntilAChoice();
}

std::span<const Action> GameEpisode::LegalActions() {
  state_->LegalActions(legal_);
  return legal_;
}

std::vector<Action> GameEpisode::History() const {
  std::vector<Action> history(played_.moves.size());
  std::ranges::transform(played_.moves, history.begin(), &PlayedMove::action);
  return history;
}

Observation GameEpisode::Observe() {
  std::vector<uint8_t> encoding(info_.encoding_size());
  state_->Encode(encoding);
  observation_.assign(encoding.begin(), encoding.end());
  return {.values = observation_};
}

std::span<const Payout> GameEpisode::Play(Action action) {
  last_choice_ = played_.moves.size();
  Record(action);
  PlayUntilAChoice();
  return payouts_;
}

void GameEpisode::Record(Action action) {
  state_->Play(action);
  played_.moves.push_back({action, state_->AllScores()});
  fingerprint_ = WithMove(fingerprint_, action);
}

void GameEpisode::PlayUntilAChoice() {
  std::optional<Outcome> end = state_->outcome();
  for (; !end && ChanceMoves(*state_); end = state_->outcome()) {
    Record(DrawChanceAction(*state_, chance_rng_));
  }
  if (!end) return;
  played_.outcome = *end;
  played_.returns = state_->Returns();
  for (Player paid = 0; paid < players(); ++paid) {
    payouts_.push_back({paid, played_.returns[paid], /*last=*/true});
  }
}

std::unique_ptr<Environment> EnvironmentOf(std::shared_ptr<const Game> game) {
  return std::make_unique<GameEnvironment>(std::move(game));
}

}  // namespace agon
