#include "games/random_play.h"

#include <cmath>
#include <vector>

#include "agon/rng.h"
#include "games/chance.h"

namespace agon {

RandomPlay MeasureRandomPlay(const Game& game) {
  constexpr int kMostGames = 200;
  constexpr double kEnoughMoves = 10'000;
  RandomPlay sums;
  Rng rng(0);
  std::vector<Action> legal;
  int games = 0;
  for (; games < kMostGames && sums.moves < kEnoughMoves; ++games) {
    const std::unique_ptr<State> state = game.NewState();
    for (; !state->outcome(); state->Play(RandomMove(*state, rng))) {
      if (ChanceMoves(*state)) continue;
      state->LegalActions(legal);
      sums.legal_actions += static_cast<double>(legal.size());
      ++sums.moves;
    }
    const PerPlayer<float> scores = state->AllScores();
    sums.margin += std::abs(scores[0] - scores[1]);
  }
  if (sums.moves == 0) return {.moves = 1, .legal_actions = 1};
  return {sums.moves / games, sums.legal_actions / sums.moves, sums.margin / games};
}

void PlayOutAtRandom(State& state, Rng& rng) {
  if (auto* far_away = dynamic_cast<PlaysOutAtOnce*>(&state)) {
    far_away->PlayOut(rng);
    return;
  }
  do {
    state.Play(RandomMove(state, rng));
  } while (!state.outcome());
}

}  // namespace agon
