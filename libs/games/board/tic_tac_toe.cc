#include "games/board/tic_tac_toe.h"

#include <algorithm>

#include "base/random.h"
#include "games/board/board_key.h"

namespace agon {
namespace {

constexpr int kSide = 3;
constexpr int kCells = kSide * kSide;

// One octal digit a row.
constexpr std::array<unsigned, 8> kLines = {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124};

class TicTacToeState final : public CopyableState<TicTacToeState> {
 public:
  TicTacToeState() : CopyableState(kCells) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    for (int cell = 0; cell < kCells; ++cell) {
      if (!Marked(0, cell) && !Marked(1, cell)) actions.push_back(cell);
    }
  }

  void Encode(std::span<uint8_t> encoding) const override {
    auto value = encoding.begin();
    for (int cell = 0; cell < kCells; ++cell) {
      *value++ = static_cast<uint8_t>(Marked(mover(), cell));
      *value++ = static_cast<uint8_t>(Marked(1 - mover(), cell));
      *value++ = 1;
    }
  }

  uint64_t Hash() const override { return Mix((marks_[0] << kCells | marks_[1]) + 1); }

  std::string InformationState(Player /*player*/) const override {
    return CellsInOneLine(ToString());
  }

  std::string ToString() const override {
    std::string text = "  a b c";
    for (int cell = 0; cell < kCells; ++cell) {
      if (cell % kSide == 0) absl::StrAppend(&text, "\n", cell / kSide + 1);
      if (Marked(0, cell)) {
        text += " X";
      } else {
        text += Marked(1, cell) ? " O" : " .";
      }
    }
    return text + '\n';
  }

 private:
  bool Marked(Player player, int cell) const { return (marks_[player] >> cell & 1) != 0; }

  void Apply(Action action) override { marks_[mover()] |= 1U << action; }

  std::optional<Outcome> OutcomeByRules() const override {
    const Player last = 1 - mover();
    if (std::ranges::any_of(kLines, [&](unsigned line) { return (marks_[last] & line) == line; })) {
      return Outcome{last, "three_in_a_row"};
    }
    if (moves_played() == kCells) return Outcome{kNobody, "board_full"};
    return std::nullopt;
  }

  std::array<unsigned, 2> marks_{};
};

class TicTacToe final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override { return std::make_unique<TicTacToeState>(); }
  std::string ActionName(Action action) const override {
    return {static_cast<char>('a' + action % kSide), static_cast<char>('1' + action / kSide)};
  }
};

// Every combination of flipping rows, flipping columns and transposing, except none.
std::vector<Symmetry> SquareSymmetries() {
  std::vector<Symmetry> symmetries;
  for (int flags = 1; flags < 8; ++flags) {
    std::vector<int> cells;
    for (int cell = 0; cell < kCells; ++cell) {
      const int row = (flags & 1) != 0 ? kSide - 1 - cell / kSide : cell / kSide;
      const int column = (flags & 2) != 0 ? kSide - 1 - cell % kSide : cell % kSide;
      cells.push_back((flags & 4) != 0 ? column * kSide + row : row * kSide + column);
    }
    symmetries.push_back({.cells = cells, .actions = cells});
  }
  return symmetries;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeTicTacToe(RuleOptions& options) {
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<TicTacToe>(GameInfo{.spec = std::move(spec),
                                              .rules_version = 1,
                                              .num_actions = kCells,
                                              .move_cap = kCells,
                                              .rows = kSide,
                                              .columns = kSide,
                                              .planes = 3,
                                              .piece_planes = true,
                                              .symmetries = SquareSymmetries()});
}

}  // namespace agon
