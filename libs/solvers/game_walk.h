#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "agon/game.h"

namespace agon {

// Visits a game's histories depth first, starting at the root, with the lowest action first. It
// does not recurse, so a game may be of any depth.
class GameWalk {
 public:
  explicit GameWalk(const Game& game);

  // Goes to the next history. False if there is none.
  bool Next();
  // Goes to the next history that does not continue this one.
  bool Skip();

  const State& state() const { return *levels_[depth()].state; }
  // Empty if the game is over.
  std::span<const Action> legal() const { return levels_[depth()].legal; }
  std::span<const Action> history() const { return history_; }
  size_t depth() const { return history_.size(); }
  // The place of the last action among those that were legal. Not for the root.
  size_t branch() const { return levels_[depth() - 1].next_branch - 1; }

 private:
  struct Level {
    std::unique_ptr<State> state;
    std::vector<Action> legal;
    size_t next_branch = 0;
  };

  void Arrive();

  std::vector<Level> levels_;  // Those past the depth are kept for their memory.
  std::vector<Action> history_;
};

// The unfinished histories of a game, of which those that can be merged count once.
// ResourceExhausted if there are more than `limit`, or far too many finished ones for that many.
absl::StatusOr<int64_t> CountStates(const Game& game, int64_t limit,
                                    const std::stop_token& stop = {});

}  // namespace agon
