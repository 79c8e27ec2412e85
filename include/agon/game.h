#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace agon {

class Rng;

// An index into a game's moves. The players' are below GameInfo::num_actions, and chance's follow
// them. A pass is an action like any other.
using Action = int;

// Counted from 0. Turns need not alternate.
using Player = int;
inline constexpr Player kNobody = -1;
// The mover when a die is rolled or a card is drawn.
inline constexpr Player kChance = -2;

inline constexpr int kMaxPlayers = 8;
// The entries after the game's last player are 0.
template <typename T>
using PerPlayer = std::array<T, kMaxPlayers>;

struct Outcome {
  Player winner = kNobody;
  // A short lower-case name with static storage, such as "four_in_a_row".
  std::string_view end_reason;

  // 1 if the player has won, -1 if another has, and otherwise 0. That is the return in a game of
  // two players without payoffs of its own. For any game, see State::Returns.
  int ReturnFor(Player player) const {
    if (winner == kNobody) return 0;
    return winner == player ? 1 : -1;
  }
};

// What a player's return, its payoff for a whole game, can be.
struct Payoffs {
  double min = 0;
  double max = 0;
  // Whether the players' returns always sum to 0.
  bool zero_sum = false;
};

// A relabelling under which the rules and the starting position stay the same.
struct Symmetry {
  std::vector<int> cells;       // Cell i becomes cells[i].
  std::vector<Action> actions;  // Action a becomes actions[a]. Chance's are included.
};

// Where on the board an action is played.
struct ActionPlace {
  static constexpr int kOffBoard = -1;

  // row * columns + column, as the mover's encoding shows the board.
  int cell = kOffBoard;
  // Tells apart the actions at one cell, such as the ways in which a piece can go. Counted from 0.
  int kind = 0;
};

struct GameInfo {
  // The name with every rule option spelled out, as GameOptions::Spec gives it.
  std::string spec;
  // Raised whenever the rules, the actions' numbering or the encoding change.
  int rules_version = 0;
  // The actions that players choose from.
  int num_actions = 0;
  // A game that its rules have not ended by this many of the players' moves ends without a winner,
  // for the reason "move_cap". Chance first finishes what the last of them began.
  int move_cap = 0;

  // The shape of the network's input. A game without a board has one row and one column.
  int rows = 0;
  int columns = 0;
  int planes = 0;
  // With two players: planes 0 and 1 mark the mover's and the opponent's pieces, on cells that do
  // not depend on whose turn it is. Lets the conformance suite check the encoding's point of view.
  bool piece_planes = false;
  // A list of moves may leave out a move that is the only legal one and is called "pass".
  bool implied_passes = false;
  // Without the identity.
  std::vector<Symmetry> symmetries;

  // From 1 to kMaxPlayers.
  int players = 2;
  // Such as 6 for a die. They are numbered from num_actions up.
  int num_chance_actions = 0;
  // Set it if the game overrides State::Returns.
  std::optional<Payoffs> payoffs = std::nullopt;
  // Set it if a player cannot see all of a position, and override State::InformationState.
  bool hidden_information = false;

  // The rest let a network learn more from each game.

  // One for each of the players' actions. If the first actions are the cells in order, and each
  // fills its cell, Agon finds that out by itself.
  std::vector<ActionPlace> action_places = {};  // NOLINT(*-member-init): may be left out.
  // With two players: whoever ends with more points wins, so a larger margin is a safer win.
  bool won_on_points = false;
  // With two players: set it if the game overrides State::Owners.
  bool has_owners = false;

  int encoding_size() const { return rows * columns * planes; }
  int num_all_actions() const { return num_actions + num_chance_actions; }
};

// The game's own, or else the range of WinnerTakesAll.
Payoffs PayoffsOf(const GameInfo& info);

// The winner gets 1, and the others share a loss of 1. Without a winner, all get 0.
PerPlayer<double> WinnerTakesAll(Player winner, int players);

// A position. Implement it by deriving from CopyableState. One thread uses it at a time.
class State {
 public:
  virtual ~State() = default;

  virtual std::unique_ptr<State> Clone() const = 0;
  // `other` belongs to the same game.
  virtual void CopyFrom(const State& other) = 0;

  // Empty while the game goes on.
  std::optional<Outcome> outcome() const {
    std::optional<Outcome> outcome = OutcomeByRules();
    if (outcome || moves_played_ < move_cap_ || (has_chance() && mover() == kChance))
      return outcome;
    return Outcome{kNobody, "move_cap"};
  }

  // Chance's moves are not counted.
  int moves_played() const { return moves_played_; }
  int players() const { return players_; }
  bool has_chance() const { return first_chance_action_ != kNoChance; }

  // `action` must be legal.
  void Play(Action action) {
    Apply(action);
    if (action < first_chance_action_) ++moves_played_;
  }

  // Once the game has ended: what each player tries to maximise. By default, WinnerTakesAll.
  virtual PerPlayer<double> Returns() const;

  // Each player's points so far, for people and records; a winner never has fewer than another.
  // By default, 1 for having won. A game of two players may override either function.
  virtual PerPlayer<float> AllScores() const;
  virtual std::array<float, 2> Scores() const;

  // Once the game has ended: writes who holds each cell, or kNobody. Cells are numbered as in the
  // encoding, which must not turn the board round for one player.
  virtual void Owners(std::span<Player> owners) const;

  // The whole position, for people.
  virtual std::string ToString() const = 0;
  // What one player sees of it now. By default, all.
  virtual std::string Observation(Player player) const;
  // In a game with hidden information: all that the player has seen and done, in any notation. It
  // is equal exactly for the histories that the player cannot tell apart. Another game may give
  // a text that is equal only for positions with the same future, counting the moves that are
  // left. Solvers then merge such positions.
  virtual std::string InformationState(Player player) const;

  // The rest are defined only while the game goes on.

  // A player, or kChance.
  virtual Player mover() const = 0;
  // Replaces `actions` with the legal ones, ascending. There is always at least one. Chance's legal
  // actions are those that can happen.
  virtual void LegalActions(std::vector<Action>& actions) const = 0;

  // When chance moves: how likely one of its legal actions is, in proportion to the others. By
  // default, all are as likely.
  virtual double ChanceWeight(Action action) const;

  // Equal only for positions with equal encodings, up to rare collisions.
  virtual uint64_t Hash() const = 0;

  // The rest are defined only when a player moves.

  // A uniformly drawn legal action. The default lists them all.
  virtual Action RandomAction(Rng& rng) const;
  // Whether some action wins at once for the mover. The default tries each one.
  virtual bool HasWinningAction() const;
  // Writes the network's input, which is what the mover knows, from its point of view: value
  // [(row * columns + column) * planes + plane]. Every value is written.
  virtual void Encode(std::span<uint8_t> encoding) const = 0;

 protected:
  explicit State(const GameInfo& info)
      : move_cap_(info.move_cap),
        players_(info.players),
        first_chance_action_(info.num_chance_actions > 0 ? info.num_actions : kNoChance) {}
  // For two players and no chance.
  explicit State(int move_cap) : move_cap_(move_cap) {}
  State(const State&) = default;
  State& operator=(const State&) = default;

 private:
  static constexpr Action kNoChance = std::numeric_limits<Action>::max();

  virtual void Apply(Action action) = 0;
  virtual std::optional<Outcome> OutcomeByRules() const = 0;

  int move_cap_;
  int moves_played_ = 0;
  int players_ = 2;
  Action first_chance_action_ = kNoChance;
};

template <typename Derived>
class CopyableState : public State {
 public:
  std::unique_ptr<State> Clone() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
  void CopyFrom(const State& other) final {
    static_cast<Derived&>(*this) = static_cast<const Derived&>(other);
  }

 private:
  friend Derived;
  explicit CopyableState(const GameInfo& info) : State(info) {}
  // For two players and no chance.
  explicit CopyableState(int move_cap) : State(move_cap) {}
};

// The rules of a game in which one player, or chance, moves at a time. Immutable, so threads may
// share one. It must outlive its states.
class Game {
 public:
  explicit Game(GameInfo info) : info_(std::move(info)) {}
  virtual ~Game() = default;

  const GameInfo& info() const { return info_; }
  virtual std::unique_ptr<State> NewState() const = 0;
  // The usual notation, for chance's actions too. Names differ in more than letter case, and hold
  // no space or comma.
  virtual std::string ActionName(Action action) const = 0;

 private:
  GameInfo info_;
};

// Writes `encoding` as it looks under `symmetry`.
void ApplySymmetry(const Symmetry& symmetry, std::span<const uint8_t> encoding,
                   std::span<uint8_t> image);

}  // namespace agon
