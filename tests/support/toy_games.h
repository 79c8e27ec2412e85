#pragma once

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "agon/game.h"
#include "base/random.h"

namespace agon {

// Players take 1 to 3 stones from a pile and score them; whoever has more at the end wins. Taking
// exactly 1 from an odd pile earns another turn. Passing is allowed, so the game can repeat.
class TakeGame final : public Game {
 public:
  static constexpr Action kPass = 0;

  class Position final : public CopyableState<Position> {
   public:
    Position(int pile, int move_cap) : CopyableState(move_cap), pile_(pile) {}

    Player mover() const override { return mover_; }
    void LegalActions(std::vector<Action>& actions) const override {
      actions.clear();
      for (int take = 0; take <= std::min(3, pile_); ++take) actions.push_back(take);
    }
    std::array<float, 2> Scores() const override {
      return {static_cast<float>(taken_[0]), static_cast<float>(taken_[1])};
    }
    void Encode(std::span<uint8_t> encoding) const override {
      std::ranges::copy(std::array{pile_, taken_[mover_], taken_[1 - mover_]}, encoding.begin());
    }
    uint64_t Hash() const override { return Mix(pile_ * 256 + taken_[mover_] + 1); }
    std::string ToString() const override { return absl::StrCat(pile_, " left\n"); }

   private:
    void Apply(Action take) override {
      const bool again = take == 1 && pile_ % 2 == 1;
      pile_ -= take;
      taken_[mover_] += take;
      if (!again) mover_ = 1 - mover_;
    }
    std::optional<Outcome> OutcomeByRules() const override {
      if (pile_ > 0) return std::nullopt;
      if (taken_[0] == taken_[1]) return Outcome{kNobody, "empty_pile"};
      return Outcome{taken_[0] > taken_[1] ? 0 : 1, "empty_pile"};
    }

    int pile_;
    std::array<int, 2> taken_{};
    Player mover_ = 0;
  };

  TakeGame(int pile, int move_cap)
      : Game({"take", 1, 4, move_cap, /*rows=*/1, /*columns=*/1, /*planes=*/3}), pile_(pile) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<Position>(pile_, info().move_cap);
  }
  std::string ActionName(Action action) const override {
    return action == kPass ? "pass" : std::string(action, 'i');
  }

 private:
  int pile_;
};

// The result for player 0 under perfect play, by plain minimax.
inline int Solve(const State& state) {
  if (const std::optional<Outcome> end = state.outcome()) return end->ReturnFor(0);
  std::vector<Action> actions;
  state.LegalActions(actions);
  const int sign = state.mover() == 0 ? 1 : -1;
  int best = -1;
  for (size_t i = 0; i < actions.size() && best < 1; ++i) {
    const std::unique_ptr<State> next = state.Clone();
    next->Play(actions[i]);
    best = std::max(best, sign * Solve(*next));
  }
  return sign * best;
}

}  // namespace agon
