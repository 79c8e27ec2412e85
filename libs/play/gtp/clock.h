#pragma once

#include <array>
#include <optional>

#include "agon/game.h"

namespace agon::gtp {

// Both players' time under Canadian byo-yomi: some main time, and then periods for a number of
// moves each.
class Clock {
 public:
  struct Settings {
    double main_seconds = 0;
    double period_seconds = 0;
    int period_moves = 0;
  };

  // A period that has seconds but no moves means that there is no limit.
  void Set(const Settings& settings);
  // For a new game.
  void Restart();
  // What the controller says is left. `moves` is 0 in main time.
  void Correct(Player player, double seconds, int moves);
  void Charge(Player player, double seconds);

  // How long the player may think now, if it expects about this many more moves of its own. Nothing
  // without a limit.
  std::optional<double> Allowance(Player player, int expected_moves) const;

 private:
  struct Left {
    double seconds = 0;
    int moves = 0;
  };

  Settings settings_;
  std::array<std::optional<Left>, 2> left_;
};

}  // namespace agon::gtp
