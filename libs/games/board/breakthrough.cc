#include "games/board/breakthrough.h"

#include <bit>

#include "base/random.h"

namespace agon {
namespace {

// Bit 0 is a1, and bit 1 is b1.
constexpr int kSize = 8;
constexpr int kCells = kSize * kSize;
constexpr int kPlanes = 3;
constexpr int kPieces = 2 * kSize;
// No game is this long: a piece moves at most seven times.
constexpr int kMoveCap = 2 * kPieces * 7;

constexpr uint64_t kFileA = 0x0101010101010101;
constexpr uint64_t kFileH = kFileA << 7;
constexpr std::array<uint64_t, 2> kGoals = {uint64_t{0xff} << 56, 0xff};

constexpr uint64_t Bit(int cell) { return uint64_t{1} << cell; }

// Actions go by player, then by the cell that is left, and then from the a-side to the h-side. From
// each rank there are three moves a file, less two that would leave the board.
constexpr int kMovesPerRank = 3 * kSize - 2;
constexpr int kMovesPerPlayer = kMovesPerRank * (kSize - 1);

struct Move {
  int from;
  int to;
};

// `sideways` is -1, 0 or 1.
Action ActionOf(Player player, int from, int sideways) {
  return player * kMovesPerPlayer + (from / kSize - player) * kMovesPerRank + 3 * (from % kSize) +
         sideways;
}

Move MoveOf(Action action) {
  const Player player = action / kMovesPerPlayer;
  const int in_rank = action % kMovesPerRank + 1;
  const int from = (action % kMovesPerPlayer / kMovesPerRank + player) * kSize + in_rank / 3;
  return {from, from + (player == 0 ? kSize : -kSize) + in_rank % 3 - 1};
}

class BreakthroughState final : public CopyableState<BreakthroughState> {
 public:
  BreakthroughState() : CopyableState(kMoveCap) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    const std::array<uint64_t, 3> able = Able();
    for (uint64_t left = able[0] | able[1] | able[2]; left != 0; left &= left - 1) {
      const int from = std::countr_zero(left);
      for (int way = 0; way < 3; ++way) {
        if ((able[way] & Bit(from)) != 0) actions.push_back(ActionOf(mover(), from, way - 1));
      }
    }
  }

  // A piece that is one rank from its goal can always move diagonally.
  bool HasWinningAction() const override {
    if ((Behind(kGoals[mover()]) & pieces_[mover()]) != 0) return true;
    return std::has_single_bit(pieces_[1 - mover()]) && State::HasWinningAction();
  }

  std::array<float, 2> Scores() const override {
    const Player winner = OutcomeByRules().value_or(Outcome()).winner;
    std::array<float, 2> scores{};
    for (const Player player : {0, 1}) {
      const int captures = kPieces - std::popcount(pieces_[1 - player]);
      scores[player] = static_cast<float>(captures + (player == winner ? kPieces : 0));
    }
    return scores;
  }

  // The mover always plays up the board, so what is learnt for one player serves both.
  void Encode(std::span<uint8_t> encoding) const override {
    const int flip = mover() == 0 ? 0 : kCells - kSize;
    const std::array planes = {pieces_[mover()], pieces_[1 - mover()], ~uint64_t{0}};
    auto value = encoding.begin();
    for (int cell = 0; cell < kCells; ++cell) {
      for (const uint64_t plane : planes)
        *value++ = static_cast<uint8_t>(plane >> (cell ^ flip) & 1);
    }
  }

  uint64_t Hash() const override { return Mix(Mix(Mix(pieces_[0]) + pieces_[1]) + mover()); }

  std::string ToString() const override {
    std::string text;
    for (int rank = kSize - 1; rank >= 0; --rank) {
      absl::StrAppend(&text, rank + 1);
      for (int file = 0; file < kSize; ++file) {
        const uint64_t cell = Bit(rank * kSize + file);
        const char* piece = (pieces_[0] & cell) != 0 ? " X" : " O";
        text += ((pieces_[0] | pieces_[1]) & cell) != 0 ? piece : " .";
      }
      text += '\n';
    }
    return text + "  a b c d e f g h\n";
  }

 private:
  // The cells from which the mover would step straight onto `cells`.
  uint64_t Behind(uint64_t cells) const { return mover() == 0 ? cells >> kSize : cells << kSize; }

  // The mover's pieces that can go towards the a-side, straight on, and towards the h-side.
  std::array<uint64_t, 3> Able() const {
    const uint64_t own = pieces_[mover()];
    const uint64_t not_own = Behind(~own);
    return {own & ~kFileA & (not_own << 1), own & Behind(~(pieces_[0] | pieces_[1])),
            own & ~kFileH & (not_own >> 1)};
  }

  void Apply(Action action) override {
    const Move move = MoveOf(action);
    pieces_[mover()] ^= Bit(move.from) | Bit(move.to);
    pieces_[1 - mover()] &= ~Bit(move.to);
  }

  std::optional<Outcome> OutcomeByRules() const override {
    const Player last = 1 - mover();
    if ((pieces_[last] & kGoals[last]) != 0) return Outcome{last, "breakthrough"};
    if (pieces_[mover()] == 0) return Outcome{last, "wipe_out"};
    return std::nullopt;
  }

  std::array<uint64_t, 2> pieces_ = {0xffff, uint64_t{0xffff} << 48};
};

class Breakthrough final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override { return std::make_unique<BreakthroughState>(); }
  std::string ActionName(Action action) const override {
    const Move move = MoveOf(action);
    std::string name;
    for (const int cell : {move.from, move.to}) {
      name += {static_cast<char>('a' + cell % kSize), static_cast<char>('1' + cell / kSize)};
    }
    return name;
  }
};

// The cell that is left, as its player sees the board, and which of three ways the piece goes.
std::vector<ActionPlace> Places() {
  std::vector<ActionPlace> places;
  for (Action action = 0; action < 2 * kMovesPerPlayer; ++action) {
    const auto [from, to] = MoveOf(action);
    const int flip = action < kMovesPerPlayer ? 0 : kCells - kSize;
    places.push_back({.cell = from ^ flip, .kind = to % kSize - from % kSize + 1});
  }
  return places;
}

Symmetry Mirror() {
  Symmetry mirror;
  for (int cell = 0; cell < kCells; ++cell) mirror.cells.push_back(cell ^ (kSize - 1));
  for (Action action = 0; action < 2 * kMovesPerPlayer; ++action) {
    const int in_rank = action % kMovesPerRank;
    mirror.actions.push_back(action - in_rank + kMovesPerRank - 1 - in_rank);
  }
  return mirror;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeBreakthrough(RuleOptions& options) {
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<Breakthrough>(GameInfo{.spec = std::move(spec),
                                                 .rules_version = 1,
                                                 .num_actions = 2 * kMovesPerPlayer,
                                                 .move_cap = kMoveCap,
                                                 .rows = kSize,
                                                 .columns = kSize,
                                                 .planes = kPlanes,
                                                 .symmetries = {Mirror()},
                                                 .action_places = Places()});
}

}  // namespace agon
