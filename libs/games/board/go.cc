#include "games/board/go.h"

#include <algorithm>
#include <bitset>

#include "absl/strings/str_format.h"
#include "base/random.h"
#include "games/action_places.h"
#include "games/board/square_symmetries.h"

namespace agon {
namespace {

enum Plane : uint8_t {
  kOwnStones,
  kOtherStones,
  kBlackMoves,
  kWhiteMoves,
  kForbidden,
  kAfterPass,
  kOneLiberty,
  kTwoLiberties,
  kPlanes
};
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

template <size_t Bits, typename Visit>
void ForEachBit(const std::bitset<Bits>& bits, const Visit& visit) {
  for (size_t bit = bits._Find_first(); bit < Bits; bit = bits._Find_next(bit)) {
    visit(static_cast<int>(bit));
  }
}

// A row takes size + 1 bits. The spare one keeps neighbours from wrapping.
template <size_t Bits>
struct Board {
  using Points = std::bitset<Bits>;

  explicit Board(const Options& options) : options(options) {
    for (Action action = 0; action < options.pass(); ++action) {
      bits.push_back(action + action / options.size);
      all.set(bits.back());
      actions[bits.back()] = action;
    }
  }

  // The points that touch any of `points`.
  [[gnu::always_inline]] Points Around(const Points& points) const {
    // The mask tells the compiler that the shift is by less than a word.
    const size_t row = (options.size + 1) & 31;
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
  std::vector<int> bits;               // By action.
  std::array<Action, Bits> actions{};  // By bit.
  Points all;
};

// The hashes of a game's positions. A small Bloom filter spares most look-ups a scan.
class History {
 public:
  History() { Add(0); }

  void Add(uint64_t hash) {
    hashes_.push_back(hash);
    filter_.set(hash % kFilterBits);
  }
  bool Has(uint64_t hash) const {
    return filter_[hash % kFilterBits] && std::ranges::find(hashes_, hash) != hashes_.end();
  }

 private:
  static constexpr size_t kFilterBits = 1024;

  std::vector<uint64_t> hashes_;
  std::bitset<kFilterBits> filter_;
};

template <size_t Bits>
class GoState final : public CopyableState<GoState<Bits>>, public GoPosition {
 public:
  explicit GoState(const Board<Bits>& board)
      : CopyableState<GoState>(board.options.move_cap()),
        board_(&board),
        komi_(board.options.komi),
        suicide_(board.options.suicide) {}

  Player mover() const override { return mover_; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    ForEachBit(Empty(now_) & ~Study().forbidden,
               [&](int bit) { actions.push_back(board_->actions[bit]); });
    actions.push_back(options().pass());
  }

  Action RandomAction(Rng& rng) const override {
    const Points empty = Empty(now_);
    const Points doubtful = empty & (ever_taken_ | ~board_->Around(empty));
    while (true) {
      const auto action = static_cast<Action>(rng.Below(options().pass() + 1));
      if (action == options().pass()) return action;
      const int bit = board_->bits[action];
      if (empty[bit] && !(doubtful[bit] && Forbids(bit))) return action;
    }
  }

  bool HasWinningAction() const override {
    if (this->moves_played() + 1 == options().move_cap()) return State::HasWinningAction();
    return passes_ == 1 && Leader() == mover();
  }

  std::array<float, 2> Scores() const override {
    const std::array<Points, 2> areas = Areas();
    return {static_cast<float>(areas[0].count()), static_cast<float>(areas[1].count()) + komi_};
  }

  void Owners(std::span<Player> owners) const override {
    std::ranges::fill(owners, kNobody);
    const std::array<Points, 2> areas = Areas();
    for (const Player player : {0, 1}) {
      ForEachBit(areas[player], [&](int bit) { owners[board_->actions[bit]] = player; });
    }
  }

  void Encode(std::span<uint8_t> encoding) const override {
    std::array<uint8_t, kPlanes> everywhere{};
    everywhere[mover_ == 0 ? kBlackMoves : kWhiteMoves] = 1;
    everywhere[kAfterPass] = passes_ > 0 ? 1 : 0;
    for (size_t first = 0; first < encoding.size(); first += kPlanes) {
      std::ranges::copy(everywhere, &encoding[first]);
    }
    const auto mark = [&](Plane plane, const Points& points) {
      ForEachBit(points, [&](int bit) { encoding[board_->actions[bit] * kPlanes + plane] = 1; });
    };
    mark(kOwnStones, now_.stones[mover_]);
    mark(kOtherStones, now_.stones[1 - mover_]);
    mark(kForbidden, Study().forbidden);
    mark(kOneLiberty, Study().by_liberties[0]);
    mark(kTwoLiberties, Study().by_liberties[1]);
  }

  uint64_t Hash() const override {
    return Mix((now_.hash ^ HashOf(Study().forbidden, 2)) + 2 * passes_ + mover());
  }

  std::string ToString() const override {
    const int size = options().size;
    std::string text;
    for (int row = size - 1; row >= 0; --row) {
      absl::StrAppendFormat(&text, "%2d", row + 1);
      for (int column = 0; column < size; ++column) {
        text += {' ', ".XO"[StoneAt(row * size + column) - kNobody]};
      }
      text += '\n';
    }
    text += "  ";
    for (const char name : kColumnNames.substr(0, size)) text += {' ', name};
    return text + '\n';
  }

  Player StoneAt(Action point) const override {
    const int bit = board_->bits[point];
    if (now_.stones[0][bit]) return 0;
    return now_.stones[1][bit] ? 1 : kNobody;
  }

  void SetStone(Action point, Player owner) override {
    const int bit = board_->bits[point];
    for (const Player player : {0, 1}) {
      if (now_.stones[player][bit] == (player == owner)) continue;
      now_.stones[player].flip(bit);
      now_.hash ^= Key(bit, player);
    }
    ever_taken_.set(bit);
    history_.Add(now_.hash);
    before_last_move_ = now_.hash;
    findings_.reset();
  }

  void SetMover(Player player) override {
    if (player == mover_) return;
    mover_ = player;
    passes_ = 0;
    findings_.reset();
  }

  void SetKomi(float komi) override { komi_ = komi; }

  void AvoidSuicide() override {
    suicide_ = false;
    findings_.reset();
  }

  bool Impose(Action action) override {
    if (action != options().pass()) {
      const int bit = board_->bits[action];
      if (!Empty(now_)[bit]) return false;
      const Position next = After(bit);
      if (next.hash == before_last_move_ || next.hash == now_.hash) return false;
      if (!options().suicide && !next.stones[mover_][bit]) return false;
    }
    passes_ = 0;
    Apply(action);
    return true;
  }

 private:
  using Points = std::bitset<Bits>;

  struct Position {
    std::array<Points, 2> stones;
    uint64_t hash = 0;
  };

  struct Findings {
    // The stones whose chain has one liberty, and those whose chain has two.
    std::array<Points, 2> by_liberties;
    // The empty points at which the mover may not play.
    Points forbidden;
  };

  const Options& options() const { return board_->options; }

  Points Empty(const Position& position) const {
    return board_->all & ~(position.stones[0] | position.stones[1]);
  }

  std::array<Points, 2> Areas() const {
    const Points empty = Empty(now_);
    const Points black = board_->Reach(now_.stones[0], empty);
    const Points white = board_->Reach(now_.stones[1], empty);
    return {now_.stones[0] | (black & ~white), now_.stones[1] | (white & ~black)};
  }

  uint64_t HashOf(const Points& points, int colour) const {
    uint64_t hash = 0;
    ForEachBit(points, [&](int bit) { hash ^= Key(bit, colour); });
    return hash;
  }

  // A search asks three things of each new position that all need these.
  const Findings& Study() const {
    if (findings_) return *findings_;
    Findings& found = findings_.emplace();
    const Points empty = Empty(now_);
    for (Points left : now_.stones) {
      while (left.any()) {
        Points chain = Points().set(left._Find_first());
        chain |= board_->Reach(chain, left);
        left ^= chain;
        Points liberties = board_->Around(chain) & empty;
        for (Points& stones : found.by_liberties) {
          if (liberties.any()) liberties.reset(liberties._Find_first());
          if (liberties.any()) continue;
          stones |= chain;
          break;
        }
      }
    }
    // A quiet move only adds its stone, and can repeat a position only where one has been before.
    const Points& in_atari = found.by_liberties[0];
    const Points quiet = empty & board_->Around(empty | (now_.stones[mover_] & ~in_atari)) &
                         ~board_->Around(now_.stones[1 - mover_] & in_atari);
    ForEachBit(quiet & ever_taken_,
               [&](int bit) { found.forbidden[bit] = history_.Has(now_.hash ^ Key(bit, mover_)); });
    ForEachBit(empty & ~quiet, [&](int bit) { found.forbidden[bit] = Forbids(bit); });
    return found;
  }

  // Removes the player's stones that reach no empty point. Only a chain with one of `suspects` can.
  void Clear(Position& position, Player player, const Points& suspects) const {
    Points& stones = position.stones[player];
    const Points empty = Empty(position);
    if ((stones & suspects & ~board_->Around(empty)).none()) return;
    const Points dead = stones & ~board_->Reach(empty, stones);
    stones ^= dead;
    position.hash ^= HashOf(dead, player);
  }

  Position After(int bit) const {
    const Points stone = Points().set(bit);
    Position next = now_;
    next.stones[mover_] |= stone;
    next.hash ^= Key(bit, mover_);
    Clear(next, 1 - mover_, board_->Around(stone));
    Clear(next, mover_, stone);
    return next;
  }

  // `bit` is an empty point.
  bool Forbids(int bit) const {
    const Position next = After(bit);
    return (!suicide_ && !next.stones[mover_][bit]) || history_.Has(next.hash);
  }

  void Apply(Action action) override {
    before_last_move_ = now_.hash;
    if (action == options().pass()) {
      ++passes_;
    } else {
      passes_ = 0;
      now_ = After(board_->bits[action]);
      ever_taken_.set(board_->bits[action]);
      history_.Add(now_.hash);
    }
    mover_ = 1 - mover_;
    findings_.reset();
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
  float komi_;
  bool suicide_;
  Position now_;
  Player mover_ = 0;
  int passes_ = 0;
  History history_;
  uint64_t before_last_move_ = 0;
  Points ever_taken_;
  mutable std::optional<Findings> findings_;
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
                .symmetries = SquareSymmetries(size, chosen.pass() + 1),
                .action_places = PlacesInOrder(chosen.pass(), chosen.pass() + 1),
                .won_on_points = true,
                .has_owners = true};
  const int bits = size * (size + 1);
  if (bits <= 64) return std::make_unique<Go<64>>(std::move(info), chosen);
  if (bits <= 128) return std::make_unique<Go<128>>(std::move(info), chosen);
  return std::make_unique<Go<384>>(std::move(info), chosen);
}

}  // namespace agon
