#include "games/board/go.h"

#include <algorithm>
#include <bitset>

#include "absl/strings/str_format.h"
#include "base/random.h"
#include "games/board/square_symmetries.h"

namespace agon {
namespace {

constexpr int kPlanes = 8;
constexpr std::string_view kColumnNames = "ABCDEFGHJKLMNOPQRST";

struct Options {
  int size;
  float komi;
  bool suicide;

  Action pass() const { return size * size; }
  int move_cap() const { return 3 * size * size + 16; }
};

// A position's hash is the exclusive or of these, for its stones. Colour 2 marks a forbidden point.
uint64_t Key(int bit, int colour) { return Mix(3 * bit + colour + 1); }

// A row takes size + 1 bits. The spare one keeps neighbours from wrapping.
template <size_t Bits>
struct Board {
  using Points = std::bitset<Bits>;

  explicit Board(const Options& options) : options(options) {
    for (Action action = 0; action < options.pass(); ++action) {
      bits.push_back(action + action / options.size);
      all.set(bits.back());
    }
  }

  // The points that touch any of `points`.
  Points Around(const Points& points) const {
    const int row = options.size + 1;
    return (points << 1 | points >> 1 | points << row | points >> row) & all;
  }

  // The points of `within` that are joined, through it, to one that touches `source`.
  Points Reach(const Points& source, const Points& within) const {
    Points reached;
    for (Points next = Around(source) & within; next != reached;) {
      reached = next;
      next |= Around(next) & within;
    }
    return reached;
  }

  Options options;
  std::vector<int> bits;  // By action.
  Points all;
};

// What the states of all board widths share.
class PassCount {
 public:
  virtual ~PassCount() = default;
  virtual void ForgetPasses() = 0;
};

template <size_t Bits>
class GoState final : public CopyableState<GoState<Bits>>, public PassCount {
 public:
  explicit GoState(const Board<Bits>& board)
      : CopyableState<GoState>(board.options.move_cap()), board_(&board) {}

  Player mover() const override { return this->moves_played() % 2; }

  void ForgetPasses() override { passes_ = 0; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    const Points legal = Empty(now_) & ~Forbidden();
    for (Action action = 0; action < options().pass(); ++action) {
      if (legal[board_->bits[action]]) actions.push_back(action);
    }
    actions.push_back(options().pass());
  }

  Action RandomAction(Rng& rng) const override {
    const Points empty = Empty(now_);
    while (true) {
      const auto action = static_cast<Action>(rng.Below(options().pass() + 1));
      if (action == options().pass()) return action;
      const int bit = board_->bits[action];
      if (empty[bit] && !(Doubtful()[bit] && Forbids(bit))) return action;
    }
  }

  bool HasWinningAction() const override {
    if (this->moves_played() + 1 == options().move_cap()) return State::HasWinningAction();
    return passes_ == 1 && Leader() == mover();
  }

  std::array<float, 2> Scores() const override {
    const Points empty = Empty(now_);
    const std::array reached = {board_->Reach(now_.stones[0], empty),
                                board_->Reach(now_.stones[1], empty)};
    const auto area = [&](Player player) {
      return static_cast<float>(
          (now_.stones[player] | (reached[player] & ~reached[1 - player])).count());
    };
    return {area(0), area(1) + options().komi};
  }

  void Encode(std::span<uint8_t> encoding) const override {
    const Player player = mover();
    const Points forbidden = Forbidden();
    const std::array<Points, 2> short_of_liberties = ShortOfLiberties();
    auto value = encoding.begin();
    for (const int bit : board_->bits) {
      for (const bool plane :
           {now_.stones[player][bit], now_.stones[1 - player][bit], player == 0, player == 1,
            forbidden[bit], passes_ > 0, short_of_liberties[0][bit], short_of_liberties[1][bit]}) {
        *value++ = static_cast<uint8_t>(plane);
      }
    }
  }

  uint64_t Hash() const override {
    return Mix((now_.hash ^ HashOf(Forbidden(), 2)) + 2 * passes_ + mover());
  }

  std::string ToString() const override {
    const int size = options().size;
    std::string text;
    for (int row = size - 1; row >= 0; --row) {
      absl::StrAppendFormat(&text, "%2d", row + 1);
      for (int column = 0; column < size; ++column) {
        const int bit = board_->bits[row * size + column];
        const char* stone = now_.stones[0][bit] ? " X" : " O";
        text += Empty(now_)[bit] ? " ." : stone;
      }
      text += '\n';
    }
    text += "  ";
    for (const char name : kColumnNames.substr(0, size)) text += {' ', name};
    return text + '\n';
  }

 private:
  using Points = std::bitset<Bits>;

  struct Position {
    std::array<Points, 2> stones;
    uint64_t hash = 0;
  };

  const Options& options() const { return board_->options; }

  Points Empty(const Position& position) const {
    return board_->all & ~(position.stones[0] | position.stones[1]);
  }

  uint64_t HashOf(const Points& points, int colour) const {
    uint64_t hash = 0;
    if (points.none()) return hash;
    for (const int bit : board_->bits) {
      if (points[bit]) hash ^= Key(bit, colour);
    }
    return hash;
  }

  // The stones whose chain has one liberty, and those whose chain has two.
  std::array<Points, 2> ShortOfLiberties() const {
    std::array<Points, 2> found;
    const Points empty = Empty(now_);
    for (Points left : now_.stones) {
      for (const int bit : board_->bits) {
        if (!left[bit]) continue;
        Points chain = Points().set(bit);
        chain |= board_->Reach(chain, left);
        left ^= chain;
        const size_t liberties = (board_->Around(chain) & empty).count();
        if (liberties <= found.size()) found[liberties - 1] |= chain;
      }
    }
    return found;
  }

  // Removes the player's stones that reach no empty point.
  void Clear(Position& position, Player player) const {
    Points& stones = position.stones[player];
    const Points dead = stones & ~board_->Reach(Empty(position), stones);
    stones ^= dead;
    position.hash ^= HashOf(dead, player);
  }

  Position After(int bit, Player player) const {
    Position next = now_;
    next.stones[player].set(bit);
    next.hash ^= Key(bit, player);
    Clear(next, 1 - player);
    Clear(next, player);
    return next;
  }

  // A stone with a liberty of its own, on a point that has never had one, needs no closer look.
  Points Doubtful() const {
    const Points empty = Empty(now_);
    return empty & (ever_taken_ | ~board_->Around(empty));
  }

  // `bit` is an empty point.
  bool Forbids(int bit) const {
    const Position next = After(bit, mover());
    return (!options().suicide && !next.stones[mover()][bit]) ||
           std::ranges::find(history_, next.hash) != history_.end();
  }

  // The empty points at which the mover may not play.
  Points Forbidden() const {
    Points points = Doubtful();
    for (const int bit : board_->bits) {
      if (points[bit] && !Forbids(bit)) points.reset(bit);
    }
    return points;
  }

  void Apply(Action action) override {
    if (action == options().pass()) {
      ++passes_;
    } else {
      passes_ = 0;
      now_ = After(board_->bits[action], mover());
      ever_taken_.set(board_->bits[action]);
      history_.push_back(now_.hash);
    }
  }

  Player Leader() const {
    const std::array<float, 2> scores = Scores();
    if (scores[0] == scores[1]) return kNobody;
    return scores[0] > scores[1] ? 0 : 1;
  }

  // The board is scored at the cap too, or the player who is behind would play for a draw.
  std::optional<Outcome> OutcomeByRules() const override {
    if (passes_ == 2) return Outcome{Leader(), "two_passes"};
    if (this->moves_played() >= options().move_cap()) return Outcome{Leader(), "move_cap"};
    return std::nullopt;
  }

  const Board<Bits>* board_;
  Position now_;
  std::vector<uint64_t> history_ = {0};
  Points ever_taken_;
  int passes_ = 0;
};

template <size_t Bits>
class Go final : public Game {
 public:
  Go(GameInfo info, const Options& options) : Game(std::move(info)), board_(options) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<GoState<Bits>>(board_);
  }
  std::string ActionName(Action action) const override {
    if (action == board_.options.pass()) return "pass";
    const int size = board_.options.size;
    return absl::StrCat(kColumnNames.substr(action % size, 1), action / size + 1);
  }

 private:
  Board<Bits> board_;
};

}  // namespace

void ForgetPasses(State& state) { dynamic_cast<PassCount&>(state).ForgetPasses(); }

float Komi(const Game& game) { return game.NewState()->Scores()[1]; }

absl::StatusOr<std::unique_ptr<Game>> MakeGo(RuleOptions& options) {
  const int size = options.Integer("size", 9, 2, static_cast<int>(kColumnNames.size()));
  const Options chosen{.size = size,
                       .komi = options.Halves("komi", 7.5, -361, 361),
                       .suicide = options.Integer("suicide", 1, 0, 1) == 1};
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  GameInfo info{.spec = std::move(spec),
                .rules_version = 1,
                .num_actions = chosen.pass() + 1,
                .move_cap = chosen.move_cap(),
                .rows = size,
                .columns = size,
                .planes = kPlanes,
                .piece_planes = true,
                .symmetries = SquareSymmetries(size, chosen.pass() + 1)};
  const int bits = size * (size + 1);
  if (bits <= 64) return std::make_unique<Go<64>>(std::move(info), chosen);
  if (bits <= 128) return std::make_unique<Go<128>>(std::move(info), chosen);
  return std::make_unique<Go<384>>(std::move(info), chosen);
}

}  // namespace agon
