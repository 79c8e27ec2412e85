#include "agon/game.h"

#include <algorithm>

#include "agon/rng.h"

namespace agon {

std::array<float, 2> State::Scores() const {
  std::array<float, 2> scores{};
  if (const auto end = outcome(); end && end->winner != kNobody) scores[end->winner] = 1;
  return scores;
}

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
