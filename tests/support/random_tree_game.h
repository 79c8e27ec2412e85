#pragma once

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "agon/game.h"
#include "base/random.h"

namespace agon {

// A small game in which the seed settles who moves, how likely chance's outcomes are, and what each
// ending pays. Chance may move first, last and several times in a row.
class RandomTreeGame final : public Game {
 public:
  static constexpr int kActions = 3;
  static constexpr int kOutcomes = 3;
  static constexpr int kDepth = 5;

  class Position final : public CopyableState<Position> {
   public:
    Position(const GameInfo& info, uint64_t seed) : CopyableState(info), info_(&info), key_(seed) {}

    Player mover() const override {
      Rng rng = Draws("mover");
      return rng.Below(5) < 2 ? kChance : static_cast<Player>(rng.Below(players()));
    }
    void LegalActions(std::vector<Action>& actions) const override {
      const bool by_chance = mover() == kChance;
      actions.resize(1 + Draws("actions").Below(by_chance ? kOutcomes : kActions));
      std::iota(actions.begin(), actions.end(), by_chance ? kActions : 0);
    }
    double ChanceWeight(Action action) const override {
      return 0.1 + Draws("weight", action).Uniform();
    }
    PerPlayer<double> Returns() const override {
      const auto [min, max, zero_sum] = PayoffsOf(*info_);
      PerPlayer<double> returns{};
      for (Player player = 0; player < players(); ++player) {
        returns[player] = std::lerp(min, max, Draws("return", player).Uniform());
      }
      if (zero_sum) returns[1] = -returns[0];
      return returns;
    }
    void Encode(std::span<uint8_t> encoding) const override {
      for (size_t bit = 0; bit < encoding.size(); ++bit) encoding[bit] = (key_ >> bit) & 1;
    }
    uint64_t Hash() const override { return key_; }
    std::string ToString() const override { return absl::StrCat(key_, "\n"); }

   private:
    Rng Draws(std::string_view purpose, int index = 0) const {
      return Rng(DeriveSeed(key_, purpose, index));
    }
    void Apply(Action action) override {
      key_ = DeriveSeed(key_, "move", action);
      ++depth_;
    }
    std::optional<Outcome> OutcomeByRules() const override {
      return depth_ == kDepth ? std::optional(Outcome{kNobody, "depth"}) : std::nullopt;
    }

    const GameInfo* info_;
    uint64_t key_;
    int depth_ = 0;
  };

  // Only two players can be zero-sum.
  RandomTreeGame(int players, bool zero_sum, uint64_t seed)
      : Game({.spec = "random_tree",
              .rules_version = 1,
              .num_actions = kActions,
              .move_cap = kDepth,
              .rows = 1,
              .columns = 1,
              .planes = 32,
              .players = players,
              .num_chance_actions = kOutcomes,
              .payoffs = zero_sum ? Payoffs{-7, 7, true} : Payoffs{100, 130}}),
        seed_(seed) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<Position>(info(), seed_);
  }
  std::string ActionName(Action action) const override { return absl::StrCat("m", action); }

 private:
  uint64_t seed_;
};

}  // namespace agon
