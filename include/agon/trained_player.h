#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "agon/game.h"

namespace agon {

// A trained board-game model that searches, on the calling thread's CPU. Give each thread its own.
// Failures are thrown as std::runtime_error.
class [[gnu::visibility("default")]] TrainedPlayer {
 public:
  struct Choice {
    Action action = 0;
    // The return that the mover expects. Exact if `proven`.
    float value = 0;
    bool proven = false;
  };

  // For models of games that are not built in. Call it once a folder, before any player is made.
  static void LoadPlugins(const std::filesystem::path& folder);

  explicit TrainedPlayer(const std::filesystem::path& checkpoint);
  TrainedPlayer(TrainedPlayer&& other) noexcept;
  TrainedPlayer& operator=(TrainedPlayer&& other) noexcept;
  ~TrainedPlayer();

  // Its states must not outlive the player.
  const Game& game() const;

  // The position after a list of moves, such as "4 4 3".
  std::unique_ptr<State> Replay(std::string_view moves) const;

  // `state` is a position of game() in which a player moves. With 0 simulations, the bare network
  // chooses.
  Choice Think(const State& state, int simulations);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace agon
