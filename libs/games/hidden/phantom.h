#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

// Tic-tac-toe and Hex on nine cells, where neither player sees the other's stones. An action tries
// a cell, and either places a stone or finds the other's there.
namespace agon {

absl::StatusOr<std::unique_ptr<Game>> MakePhantomTicTacToe(RuleOptions& options);
absl::StatusOr<std::unique_ptr<Game>> MakeDarkHex(RuleOptions& options);

inline constexpr int kPhantomCells = 9;

// A bit for each cell, row by row.
using CellSet = unsigned;
inline constexpr CellSet kAllPhantomCells = (1U << kPhantomCells) - 1;
constexpr CellSet SetOf(Action cell) { return 1U << cell; }
constexpr bool Has(CellSet cells, Action cell) { return (cells & SetOf(cell)) != 0; }

struct PhantomRules {
  // Whether a try that finds a stone ends the turn.
  bool abrupt = false;
  // By player and set of stones.
  std::array<std::array<bool, kAllPhantomCells + 1>, 2> wins{};
  std::string_view win_reason;
};

class PhantomState final : public CopyableState<PhantomState> {
 public:
  // What one player knows.
  struct View {
    CellSet stones = 0;
    CellSet found = 0;
    int tries = 0;
    std::array<uint8_t, kPhantomCells> cells_tried{};  // In order.

    CellSet tried() const { return stones | found; }
    void Add(Action cell, bool finds_a_stone);
  };

  PhantomState(const GameInfo& info, const PhantomRules& rules)
      : CopyableState(info), rules_(&rules) {}

  // Makes this a position that the mover cannot tell from those in which it has that view. No move
  // may be played from it.
  void Imagine(Player mover, const View& view);

  Player mover() const override { return mover_; }
  void LegalActions(std::vector<Action>& actions) const override;
  std::string ToString() const override;
  std::string Observation(Player player) const override;
  // The player's mark and then its tries, with a capital for each that found a stone: "x:b2A1c3".
  std::string InformationState(Player player) const override;
  void Encode(std::span<uint8_t> encoding) const override;
  uint64_t Hash() const override;

  // The reverse of InformationState, for a view that need not be possible.
  static std::optional<View> ParseView(Player player, std::string_view key);

 private:
  void Apply(Action action) override;
  std::optional<Outcome> OutcomeByRules() const override;

  const PhantomRules* rules_;
  std::array<View, 2> views_;
  Player mover_ = 0;
};

class PhantomGame final : public Game {
 public:
  PhantomGame(const GameInfo& info, const PhantomRules& rules) : Game(info), rules_(rules) {}

  const PhantomRules& rules() const { return rules_; }
  std::unique_ptr<State> NewState() const override;
  std::string ActionName(Action action) const override;

 private:
  PhantomRules rules_;
};

}  // namespace agon
