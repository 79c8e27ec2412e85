#include "agon/game.h"

#include <algorithm>

#include "agon/rng.h"

namespace agon {

Payoffs PayoffsOf(const GameInfo& info) {
  if (info.payoffs) return *info.payoffs;
  if (info.players == 1) return {.min = 0, .max = 1};
  return {.min = -1.0 / (info.players - 1), .max = 1, .zero_sum = true};
}

PerPlayer<double> WinnerTakesAll(Player winner, int players) {
  PerPlayer<double> returns{};
  if (winner == kNobody) return returns;
  for (Player player = 0; player < players; ++player) {
    returns[player] = player == winner ? 1 : -1.0 / (players - 1);
  }
  return returns;
}

PerPlayer<double> State::Returns() const {
  return WinnerTakesAll(outcome().value_or(Outcome()).winner, players_);
}

PerPlayer<float> State::AllScores() const {
  PerPlayer<float> scores{};
  if (players_ <= 2) {
    std::ranges::copy(Scores(), scores.begin());
  } else if (const auto end = outcome(); end && end->winner != kNobody) {
    scores[end->winner] = 1;
  }
  return scores;
}

std::array<float, 2> State::Scores() const {
  const Player winner = outcome().value_or(Outcome()).winner;
  return {winner == 0 ? 1.0F : 0.0F, winner == 1 ? 1.0F : 0.0F};
}

void State::Owners(std::span<Player> owners) const { std::ranges::fill(owners, kNobody); }

std::string State::Observation(Player /*player*/) const { return ToString(); }

std::string State::InformationState(Player /*player*/) const { return ""; }

double State::ChanceWeight(Action /*action*/) const { return 1; }

Action State::RandomAction(Rng& rng) const {
  thread_local std::vector<Action> actions;
  LegalActions(actions);
  return actions[rng.Below(actions.size())];
}

bool State::HasWinningAction() const {
  std::vector<Action> actions;
  LegalActions(actions);
  const std::unique_ptr<State> next = Clone();
  return std::ranges::any_of(actions, [&](Action action) {
    next->CopyFrom(*this);
    next->Play(action);
    const std::optional<Outcome> end = next->outcome();
    return end && end->winner == mover();
  });
}

void ApplySymmetry(const Symmetry& symmetry, std::span<const uint8_t> encoding,
                   std::span<uint8_t> image) {
  const size_t planes = encoding.size() / symmetry.cells.size();
  for (size_t cell = 0; cell < symmetry.cells.size(); ++cell) {
    std::copy_n(&encoding[cell * planes], planes, &image[symmetry.cells[cell] * planes]);
  }
}

}  // namespace agon
