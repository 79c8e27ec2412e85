#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace agon {

class Rng;

// An index into a game's moves, below GameInfo::num_actions. A pass is an action like any other.
using Action = int;

// 0 moves first. Turns need not alternate.
using Player = int;

inline constexpr Player kNobody = -1;

struct Outcome {
  Player winner = kNobody;
  // A short lower-case name with static storage, such as "four_in_a_row".
  std::string_view end_reason;

  // 1, 0 or -1.
  int ReturnFor(Player player) const {
    if (winner == kNobody) return 0;
    return winner == player ? 1 : -1;
  }
};

// A relabelling under which the rules and the starting position stay the same.
struct Symmetry {
  std::vector<int> cells;       // Cell i becomes cells[i].
  std::vector<Action> actions;  // Action a becomes actions[a].
};

struct GameInfo {
  // The name with every rule option spelled out, as GameOptions::Spec gives it.
  std::string spec;
  // Raised whenever the rules, the actions' numbering or the encoding change.
  int rules_version = 0;
  int num_actions = 0;
  // A game that its rules have not ended by this many moves is drawn, with the reason "move_cap".
  int move_cap = 0;
  int rows = 0;
  int columns = 0;
  int planes = 0;
  // Planes 0 and 1 mark the mover's and the opponent's pieces, on cells that do not depend on
  // whose turn it is. Lets the conformance suite check the encoding's point of view.
  bool piece_planes = false;
  // A list of moves may leave out a move that is the only legal one and is called "pass".
  bool implied_passes = false;
  // Without the identity.
  std::vector<Symmetry> symmetries;

  int encoding_size() const { return rows * columns * planes; }
};

// A position. Implement it by deriving from CopyableState.
class State {
 public:
  virtual ~State() = default;

  virtual std::unique_ptr<State> Clone() const = 0;
  // `other` belongs to the same game.
  virtual void CopyFrom(const State& other) = 0;

  // Empty while the game goes on.
  std::optional<Outcome> outcome() const {
    std::optional<Outcome> outcome = OutcomeByRules();
    if (!outcome && moves_played_ >= move_cap_) return Outcome{kNobody, "move_cap"};
    return outcome;
  }

  int moves_played() const { return moves_played_; }

  // `action` must be legal.
  void Play(Action action) {
    Apply(action);
    ++moves_played_;
  }

  // Each player's points so far; a winner never has fewer. By default, 1 for having won.
  virtual std::array<float, 2> Scores() const;

  // The board, for people.
  virtual std::string ToString() const = 0;

  // The rest are defined only while the game goes on.

  virtual Player mover() const = 0;

  // Replaces `actions` with the legal ones, ascending. There is always at least one.
  virtual void LegalActions(std::vector<Action>& actions) const = 0;

  // A uniformly drawn legal action. The default lists them all.
  virtual Action RandomAction(Rng& rng) const;

  // Whether some action wins at once for the mover. The default tries each one.
  virtual bool HasWinningAction() const;

  // Writes the network's input from the mover's point of view: value
  // [(row * columns + column) * planes + plane]. Every value is written.
  virtual void Encode(std::span<uint8_t> encoding) const = 0;

  // Equal only for positions with equal encodings, up to chance collisions.
  virtual uint64_t Hash() const = 0;

 protected:
  explicit State(int move_cap) : move_cap_(move_cap) {}
  State(const State&) = default;
  State& operator=(const State&) = default;

 private:
  virtual void Apply(Action action) = 0;
  virtual std::optional<Outcome> OutcomeByRules() const = 0;

  int move_cap_;
  int moves_played_ = 0;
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
  explicit CopyableState(int move_cap) : State(move_cap) {}
};

// The rules of a two-player, zero-sum game without chance or hidden information. Immutable, so
// threads may share one. It must outlive its states.
class Game {
 public:
  explicit Game(GameInfo info) : info_(std::move(info)) {}
  virtual ~Game() = default;

  const GameInfo& info() const { return info_; }

  virtual std::unique_ptr<State> NewState() const = 0;

  // The usual notation. Names differ in more than letter case, and hold no space or comma.
  virtual std::string ActionName(Action action) const = 0;

 private:
  GameInfo info_;
};

// Writes `encoding` as it looks under `symmetry`.
void ApplySymmetry(const Symmetry& symmetry, std::span<const uint8_t> encoding,
                   std::span<uint8_t> image);

}  // namespace agon
