#include "games/board/connect_four.h"

#include "base/random.h"

namespace agon {
namespace {

constexpr int kPlanes = 6;

// A column takes rows + 1 bits, bottom first. The spare bit keeps lines from wrapping.
struct Layout {
  Layout(int rows, int columns) : rows(rows), columns(columns) {
    for (int column = 0; column < columns; ++column) {
      bottom |= Cell(0, column);
      board |= Column(column);
    }
  }

  uint64_t Cell(int row, int column) const { return uint64_t{1} << (column * (rows + 1) + row); }
  uint64_t Column(int column) const { return Cell(rows, column) - Cell(0, column); }

  // The cells, taken or not, at which `stones` would have four in a row.
  uint64_t Completions(uint64_t stones) const {
    uint64_t cells = 0;
    for (const int step : {1, rows, rows + 1, rows + 2}) {
      const uint64_t two_below = (stones << step) & (stones << 2 * step);
      const uint64_t two_above = (stones >> step) & (stones >> 2 * step);
      cells |= two_below & ((stones << 3 * step) | (stones >> step));
      cells |= two_above & ((stones >> 3 * step) | (stones << step));
    }
    return cells;
  }

  int rows;
  int columns;
  uint64_t bottom = 0;
  uint64_t board = 0;
};

class ConnectFourState final : public CopyableState<ConnectFourState> {
 public:
  explicit ConnectFourState(const Layout& layout)
      : CopyableState(layout.rows * layout.columns), layout_(&layout) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    const uint64_t playable = Playable();
    for (int column = 0; column < layout_->columns; ++column) {
      if ((playable & layout_->Column(column)) != 0) actions.push_back(column);
    }
  }

  bool HasWinningAction() const override { return (layout_->Completions(own_) & Playable()) != 0; }

  // When the board fills up in turns, odd rows fall to the first player, so a threat's worth
  // depends on its row.
  void Encode(std::span<uint8_t> encoding) const override {
    const uint64_t empty = ~(own_ | other_);
    const uint64_t own_threats = layout_->Completions(own_) & empty;
    const uint64_t other_threats = layout_->Completions(other_) & empty;
    const int rows = layout_->rows;
    const int columns = layout_->columns;
    auto value = encoding.begin();
    for (int row = 0; row < rows; ++row) {
      const uint64_t own_row = row % 2 == mover() ? ~uint64_t{0} : 0;
      for (int column = 0; column < columns; ++column) {
        const int bit = column * (rows + 1) + row;
        for (const uint64_t plane : {own_, other_, own_row, ~own_row, own_threats, other_threats}) {
          *value++ = static_cast<uint8_t>(plane >> bit & 1);
        }
      }
    }
  }

  // The sum marks the top of each column above the mover's stones, so it is unique.
  uint64_t Hash() const override { return Mix(own_ + (own_ | other_) + layout_->bottom); }

  std::string ToString() const override {
    const uint64_t first = mover() == 0 ? own_ : other_;
    std::string text;
    for (int row = layout_->rows - 1; row >= 0; --row) {
      for (int column = 0; column < layout_->columns; ++column) {
        const uint64_t cell = layout_->Cell(row, column);
        if (((own_ | other_) & cell) == 0) {
          text += " .";
        } else {
          text += (first & cell) != 0 ? " X" : " O";
        }
      }
      text += '\n';
    }
    for (int column = 1; column <= layout_->columns; ++column) absl::StrAppend(&text, " ", column);
    return text + '\n';
  }

 private:
  uint64_t Playable() const { return ((own_ | other_) + layout_->bottom) & layout_->board; }

  void Apply(Action action) override {
    const uint64_t cell = Playable() & layout_->Column(action);
    won_ = (layout_->Completions(own_) & cell) != 0;
    own_ |= cell;
    std::swap(own_, other_);
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (won_) return Outcome{1 - mover(), "four_in_a_row"};
    if (Playable() == 0) return Outcome{kNobody, "board_full"};
    return std::nullopt;
  }

  const Layout* layout_;
  uint64_t own_ = 0;
  uint64_t other_ = 0;
  bool won_ = false;
};

class ConnectFour final : public Game {
 public:
  explicit ConnectFour(const GameInfo& info) : Game(info), layout_(info.rows, info.columns) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<ConnectFourState>(layout_);
  }
  std::string ActionName(Action action) const override { return std::to_string(action + 1); }

 private:
  Layout layout_;
};

Symmetry Mirror(int rows, int columns) {
  Symmetry mirror;
  for (int column = columns - 1; column >= 0; --column) mirror.actions.push_back(column);
  for (int row = 0; row < rows; ++row) {
    for (const int column : mirror.actions) mirror.cells.push_back(row * columns + column);
  }
  return mirror;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeConnectFour(RuleOptions& options) {
  const int rows = options.Integer("rows", 6, 4, 9);
  const int columns = options.Integer("columns", 7, 4, 9);
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  if ((rows + 1) * columns > 64) {
    return absl::InvalidArgumentError(
        absl::StrCat(spec, " is too large: (rows + 1) x columns must be at most 64"));
  }
  return std::make_unique<ConnectFour>(GameInfo{.spec = std::move(spec),
                                                .rules_version = 1,
                                                .num_actions = columns,
                                                .move_cap = rows * columns,
                                                .rows = rows,
                                                .columns = columns,
                                                .planes = kPlanes,
                                                .piece_planes = true,
                                                .symmetries = {Mirror(rows, columns)}});
}

}  // namespace agon
