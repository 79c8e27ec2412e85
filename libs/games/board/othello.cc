#include "games/board/othello.h"

#include <bit>

#include "base/random.h"
#include "games/action_places.h"
#include "games/board/square_symmetries.h"

namespace agon {
namespace {

constexpr int kSize = 8;
constexpr int kCells = kSize * kSize;
constexpr Action kPass = kCells;
constexpr int kPlanes = 4;

constexpr uint64_t Bit(int cell) { return uint64_t{1} << cell; }

// d5 and e4, and then d4 and e5.
constexpr uint64_t kFirstDiscs = Bit(35) | Bit(28);
constexpr uint64_t kSecondDiscs = Bit(27) | Bit(36);

// Calls `visit` for each of the eight directions, with the discs of `other` that lie in an unbroken
// line from one of `starts`, and the cells just past those.
template <typename Visit>
void ForEachRay(uint64_t starts, uint64_t other, const Visit& visit) {
  for (const int step : {1, 7, 8, 9}) {
    // A disc on a side cannot be passed sideways, so leaving those out keeps lines from wrapping.
    const uint64_t passable = step == kSize ? other : other & 0x7e7e7e7e7e7e7e7e;
    uint64_t up = (starts << step) & passable;
    uint64_t down = (starts >> step) & passable;
    for (int length = 1; length < kSize - 2; ++length) {
      up |= (up << step) & passable;
      down |= (down >> step) & passable;
    }
    visit(up, up << step);
    visit(down, down >> step);
  }
}

class OthelloState final : public CopyableState<OthelloState> {
 public:
  // No two passes are adjacent.
  static constexpr int kMoveCap = 2 * (kCells - 4);

  OthelloState() : CopyableState(kMoveCap) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    for (uint64_t left = moves_; left != 0; left &= left - 1) {
      actions.push_back(std::countr_zero(left));
    }
    if (actions.empty()) actions.push_back(kPass);
  }

  bool HasWinningAction() const override {
    for (uint64_t left = moves_; left != 0; left &= left - 1) {
      OthelloState next = *this;
      next.Apply(std::countr_zero(left));
      if (next.over_ && std::popcount(next.other_) > std::popcount(next.own_)) return true;
    }
    return false;
  }

  std::array<float, 2> Scores() const override {
    std::array<float, 2> scores{};
    scores[mover()] = static_cast<float>(std::popcount(own_));
    scores[1 - mover()] = static_cast<float>(std::popcount(other_));
    if (const std::optional<Outcome> end = OutcomeByRules()) {
      const float empty = kCells - scores[0] - scores[1];
      for (const Player player : {0, 1}) {
        scores[player] += empty * static_cast<float>(end->ReturnFor(player) + 1) / 2;
      }
    }
    return scores;
  }

  void Owners(std::span<Player> owners) const override {
    for (int cell = 0; cell < kCells; ++cell) {
      const Player owner = (own_ & Bit(cell)) != 0 ? mover() : 1 - mover();
      owners[cell] = ((own_ | other_) & Bit(cell)) != 0 ? owner : kNobody;
    }
  }

  void Encode(std::span<uint8_t> encoding) const override {
    auto value = encoding.begin();
    for (int cell = 0; cell < kCells; ++cell) {
      for (const uint64_t plane : {own_, other_, ~uint64_t{0}, moves_}) {
        *value++ = static_cast<uint8_t>(plane >> cell & 1);
      }
    }
  }

  uint64_t Hash() const override { return Mix(Mix(own_) + other_); }

  std::string ToString() const override {
    const uint64_t first = mover() == 0 ? own_ : other_;
    std::string text = "  a b c d e f g h";
    for (int cell = 0; cell < kCells; ++cell) {
      if (cell % kSize == 0) absl::StrAppend(&text, "\n", cell / kSize + 1);
      const char* disc = (first & Bit(cell)) != 0 ? " X" : " O";
      text += ((own_ | other_) & Bit(cell)) != 0 ? disc : " .";
    }
    return text + '\n';
  }

 private:
  void Apply(Action action) override {
    if (action != kPass) {
      uint64_t flipped = 0;
      ForEachRay(Bit(action), other_, [&](uint64_t line, uint64_t past) {
        if ((past & own_) != 0) flipped |= line;
      });
      own_ |= flipped | Bit(action);
      other_ &= ~flipped;
    }
    std::swap(own_, other_);
    moves_ = OthelloMoves(own_, other_);
    // NOLINTNEXTLINE(readability-suspicious-call-argument): it asks for the other side's moves.
    over_ = moves_ == 0 && OthelloMoves(other_, own_) == 0;
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (!over_) return std::nullopt;
    Outcome end{kNobody, ~(own_ | other_) == 0 ? "board_full" : "no_moves"};
    if (own_ == 0) end.end_reason = "wipe_out";
    if (const int lead = std::popcount(own_) - std::popcount(other_); lead != 0) {
      end.winner = lead > 0 ? mover() : 1 - mover();
    }
    return end;
  }

  uint64_t own_ = kFirstDiscs;
  uint64_t other_ = kSecondDiscs;
  uint64_t moves_ = OthelloMoves(own_, other_);
  bool over_ = false;
};

class Othello final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override { return std::make_unique<OthelloState>(); }
  std::string ActionName(Action action) const override {
    if (action == kPass) return "pass";
    return {static_cast<char>('a' + action % kSize), static_cast<char>('1' + action / kSize)};
  }
};

}  // namespace

uint64_t OthelloMoves(uint64_t own, uint64_t other) {
  uint64_t moves = 0;
  ForEachRay(own, other, [&](uint64_t /*line*/, uint64_t past) { moves |= past; });
  return moves & ~(own | other);
}

absl::StatusOr<std::unique_ptr<Game>> MakeOthello(RuleOptions& options) {
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  // Four of them would swap the colours of the first discs.
  std::vector<Symmetry> symmetries = SquareSymmetries(kSize, kCells + 1);
  std::erase_if(symmetries, [](const Symmetry& symmetry) {
    return (Bit(symmetry.cells[std::countr_zero(kFirstDiscs)]) & kFirstDiscs) == 0;
  });
  return std::make_unique<Othello>(GameInfo{.spec = std::move(spec),
                                            .rules_version = 1,
                                            .num_actions = kCells + 1,
                                            .move_cap = OthelloState::kMoveCap,
                                            .rows = kSize,
                                            .columns = kSize,
                                            .planes = kPlanes,
                                            .piece_planes = true,
                                            .implied_passes = true,
                                            .symmetries = std::move(symmetries),
                                            .action_places = PlacesInOrder(kCells, kCells + 1),
                                            .won_on_points = true,
                                            .has_owners = true});
}

}  // namespace agon
