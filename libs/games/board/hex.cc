#include "games/board/hex.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "agon/rng.h"
#include "base/status.h"
#include "games/action_places.h"
#include "games/board/board_key.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr int kLargestSize = 19;
constexpr int kPlanes = 6;

// A bit for each of a player's two sides of the board.
using Sides = uint8_t;
constexpr Sides kBothSides = 3;

struct Board {
  explicit Board(int side) : size(side) {
    for (int row = 0; row < size; ++row) {
      for (int column = 0; column < size; ++column) {
        neighbours.push_back(NeighboursOf(row, column));
        sides[0].push_back(SidesAt(row));
        sides[1].push_back(SidesAt(column));
      }
    }
  }

  int cells() const { return size * size; }

  Sides SidesAt(int line) const { return (line == 0 ? 1 : 0) | (line == size - 1 ? 2 : 0); }

  std::vector<int> NeighboursOf(int row, int column) const {
    std::vector<int> found;
    for (const auto& [down, right] :
         {std::pair(0, 1), {0, -1}, {1, 0}, {-1, 0}, {-1, 1}, {1, -1}}) {
      if (std::min(row + down, column + right) >= 0 &&
          std::max(row + down, column + right) < size) {
        found.push_back((row + down) * size + column + right);
      }
    }
    return found;
  }

  int size;
  std::vector<std::vector<int>> neighbours;
  // By player and cell: the player's sides on which the cell lies.
  std::array<std::vector<Sides>, 2> sides;
};

class HexState final : public CopyableState<HexState> {
 public:
  explicit HexState(const Board& board) : CopyableState(board.cells()), board_(&board) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    for (int cell = 0; cell < board_->cells(); ++cell) {
      if (!cells_[cell].taken) actions.push_back(cell);
    }
  }

  bool HasWinningAction() const override {
    for (int cell = 0; cell < board_->cells(); ++cell) {
      if (!cells_[cell].taken && SidesReachedFrom(cell) == kBothSides) return true;
    }
    return false;
  }

  // The last two planes say in which direction the mover must cross the board.
  void Encode(std::span<uint8_t> encoding) const override {
    const Player own = mover();
    auto value = encoding.begin();
    for (const Cell& cell : std::span(cells_).first(board_->cells())) {
      const bool joined = cell.reached != 0;
      for (const bool plane : {cell.Holds(own), cell.Holds(1 - own), joined && cell.Holds(own),
                               joined && cell.Holds(1 - own), own == 0, own == 1}) {
        *value++ = plane ? 1 : 0;
      }
    }
  }

  uint64_t Hash() const override { return hash_; }

  std::string InformationState(Player /*player*/) const override {
    return CellsInOneLine(ToString());
  }

  std::string ToString() const override {
    std::string text = "  ";
    for (int column = 0; column < board_->size; ++column)
      absl::StrAppendFormat(&text, " %c", 'a' + column);
    for (int row = 0; row < board_->size; ++row) {
      absl::StrAppendFormat(&text, "\n%*d", row + 2, row + 1);
      for (int column = 0; column < board_->size; ++column) {
        const Cell& cell = cells_[row * board_->size + column];
        absl::StrAppendFormat(&text, " %c", cell.taken ? "XO"[cell.owner] : '.');
      }
    }
    return text + '\n';
  }

 private:
  struct Cell {
    bool taken = false;
    int8_t owner = 0;
    // The owner's sides that its chain touches.
    Sides reached = 0;

    bool Holds(Player player) const { return taken && owner == player; }
  };

  // By a stone of the mover's on `cell`.
  Sides SidesReachedFrom(int cell) const {
    Sides reached = board_->sides[mover()][cell];
    for (const int neighbour : board_->neighbours[cell]) {
      if (cells_[neighbour].Holds(mover())) reached |= cells_[neighbour].reached;
    }
    return reached;
  }

  void MarkChain(int cell, Sides reached) {
    cells_[cell].reached = reached;
    for (const int neighbour : board_->neighbours[cell]) {
      if (cells_[neighbour].Holds(mover()) && cells_[neighbour].reached != reached) {
        MarkChain(neighbour, reached);
      }
    }
  }

  void Apply(Action cell) override {
    cells_[cell] = {.taken = true, .owner = static_cast<int8_t>(mover())};
    MarkChain(cell, SidesReachedFrom(cell));
    won_ = cells_[cell].reached == kBothSides;
    hash_ ^= Mix(2 * cell + mover() + 1);
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (won_) return Outcome{1 - mover(), "sides_joined"};
    return std::nullopt;
  }

  const Board* board_;
  std::array<Cell, size_t{kLargestSize} * kLargestSize> cells_{};
  uint64_t hash_ = 1;
  bool won_ = false;
};

class Hex final : public Game {
 public:
  explicit Hex(const GameInfo& info) : Game(info), board_(info.rows) {}

  std::unique_ptr<State> NewState() const override { return std::make_unique<HexState>(board_); }

  std::string ActionName(Action action) const override {
    return absl::StrFormat("%c%d", 'a' + action % board_.size, action / board_.size + 1);
  }

 private:
  Board board_;
};

Symmetry HalfTurn(int cells) {
  std::vector<int> reversed(cells);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return {.cells = reversed, .actions = reversed};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeHex(RuleOptions& options) {
  const int size = options.Integer("size", 7, 2, kLargestSize);
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<Hex>(GameInfo{.spec = std::move(spec),
                                        .rules_version = kYieldingRulesVersion,
                                        .num_actions = size * size,
                                        .move_cap = size * size,
                                        .rows = size,
                                        .columns = size,
                                        .planes = kPlanes,
                                        .piece_planes = true,
                                        .symmetries = {HalfTurn(size * size)},
                                        .action_places = PlacesInOrder(size * size, size * size)});
}

}  // namespace agon
