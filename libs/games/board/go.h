#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

namespace agon {

// Tromp-Taylor rules, with positional superko. Options: size (9), komi (7.5), and suicide (1),
// which allows that of several stones. Moves are GTP's: A1 is the bottom left. Scores are areas,
// with komi.
absl::StatusOr<std::unique_ptr<Game>> MakeGo(RuleOptions& options);

// What a position of Go can do beyond its game's rules, for a controller or a record that has rules
// of its own. A point is the action that plays there. None of this counts towards the move cap.
class GoPosition {
 public:
  virtual ~GoPosition() = default;

  // `state` is a position of Go.
  static GoPosition& Of(State& state) { return dynamic_cast<GoPosition&>(state); }

  // kNobody if the point is empty.
  virtual Player StoneAt(Action point) const = 0;
  // Changes one point, and captures nothing.
  virtual void SetStone(Action point, Player owner) = 0;
  // A change of turn forgets a pass.
  virtual void SetMover(Player player) = 0;
  virtual void SetKomi(float komi) = 0;
  // From now on, the legal actions hold no suicide, whatever the game's rules.
  virtual void AvoidSuicide() = 0;
  // Plays for the mover under simple ko, if that is legal. A pass never ends the game.
  virtual bool Impose(Action action) = 0;
};

// `game` is Go.
float Komi(const Game& game);

inline bool IsGo(const Game& game) { return game.info().spec.starts_with("go("); }

}  // namespace agon
