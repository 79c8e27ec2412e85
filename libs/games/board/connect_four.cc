#include "games/board/connect_four.h"

#include "base/random.h"
#include "games/board/board_key.h"
#include "games/board/connect_four_layout.h"

namespace agon {
namespace {

constexpr int kPlanes = 6;

class TwoPlayerState final : public CopyableState<TwoPlayerState> {
 public:
  explicit TwoPlayerState(const ConnectFourLayout& layout)
      : CopyableState(layout.rows * layout.columns), layout_(&layout) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    layout_->ListOpenColumns(own_ | other_, actions);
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

  std::string InformationState(Player /*player*/) const override {
    return CellsInOneLine(ToString());
  }

  std::string ToString() const override {
    return layout_->Draw(mover() == 0 ? std::array{own_, other_} : std::array{other_, own_});
  }

 private:
  uint64_t Playable() const { return layout_->Playable(own_ | other_); }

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

  const ConnectFourLayout* layout_;
  uint64_t own_ = 0;
  uint64_t other_ = 0;
  bool won_ = false;
};

class ThreePlayerState final : public CopyableState<ThreePlayerState> {
 public:
  ThreePlayerState(const GameInfo& info, const ConnectFourLayout& layout)
      : CopyableState(info), layout_(&layout) {}

  Player mover() const override { return moves_played() % 3; }

  void LegalActions(std::vector<Action>& actions) const override {
    layout_->ListOpenColumns(taken_, actions);
  }

  bool HasWinningAction() const override {
    return (layout_->Completions(stones_[mover()]) & layout_->Playable(taken_)) != 0;
  }

  // Each player's stones and threats, in the order in which they will move.
  void Encode(std::span<uint8_t> encoding) const override {
    std::array<uint64_t, kPlanes> planes{};
    for (int turn = 0; turn < 3; ++turn) {
      planes[turn] = stones_[(mover() + turn) % 3];
      planes[3 + turn] = layout_->Completions(planes[turn]) & ~taken_;
    }
    auto value = encoding.begin();
    for (int row = 0; row < layout_->rows; ++row) {
      for (int column = 0; column < layout_->columns; ++column) {
        const uint64_t cell = layout_->Cell(row, column);
        for (const uint64_t plane : planes) *value++ = (plane & cell) != 0 ? 1 : 0;
      }
    }
  }

  uint64_t Hash() const override { return Mix(Mix(Mix(taken_ + 1) + stones_[0]) + stones_[1]); }

  std::string InformationState(Player /*player*/) const override {
    return CellsInOneLine(ToString());
  }

  std::string ToString() const override { return layout_->Draw(stones_); }

 private:
  void Apply(Action action) override {
    const uint64_t cell = layout_->Playable(taken_) & layout_->Column(action);
    if ((layout_->Completions(stones_[mover()]) & cell) != 0) winner_ = mover();
    stones_[mover()] |= cell;
    taken_ |= cell;
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (winner_ != kNobody) return Outcome{winner_, "four_in_a_row"};
    if (taken_ == layout_->board) return Outcome{kNobody, "board_full"};
    return std::nullopt;
  }

  const ConnectFourLayout* layout_;
  std::array<uint64_t, 3> stones_{};
  uint64_t taken_ = 0;
  Player winner_ = kNobody;
};

class ConnectFour final : public Game {
 public:
  explicit ConnectFour(const GameInfo& info) : Game(info), layout_(info.rows, info.columns) {}

  std::unique_ptr<State> NewState() const override {
    if (info().players == 3) return std::make_unique<ThreePlayerState>(info(), layout_);
    return std::make_unique<TwoPlayerState>(layout_);
  }
  std::string ActionName(Action action) const override { return std::to_string(action + 1); }

 private:
  ConnectFourLayout layout_;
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
  const int players = options.QuietInteger("players", 2, 2, 3);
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
                                                .piece_planes = players == 2,
                                                .symmetries = {Mirror(rows, columns)},
                                                .players = players});
}

}  // namespace agon
