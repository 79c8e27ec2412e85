#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "agon/game.h"

namespace agon::gtp {

// The game that a controller has set up. In Go, either colour may move at any time, and the
// controller's moves need only be legal under simple ko. Other games keep their turns.
class Board {
 public:
  // A position, and the moves to it from where the game was last set up.
  struct Line {
    std::unique_ptr<State> position;
    std::vector<Action> moves;
    // Equal for lines that start from the same set-up, with the same komi.
    int64_t origin = 0;
  };

  explicit Board(const Game& game);

  const Game& game() const { return game_; }
  const State& position() const { return *lines_.back().position; }
  int moves_played() const { return static_cast<int>(lines_.size()) - 1; }

  // The current line, made to end with `player` to move, unless the game is over.
  absl::StatusOr<Line> TurnOf(Player player);
  absl::Status Play(Player player, Action action);
  absl::Status Undo();
  void Clear() { StartFrom(game_.NewState()); }
  // Forgets all earlier moves.
  void StartFrom(std::unique_ptr<State> position);

  // For Go.
  void SetKomi(float komi);

 private:
  const Game& game_;
  float komi_ = 0;
  int64_t origins_ = 0;
  // One for the start, and one after each move that can be taken back.
  std::vector<Line> lines_;
};

}  // namespace agon::gtp
