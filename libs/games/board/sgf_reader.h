#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agon/game.h"
#include "base/status.h"

namespace agon {

// The main line of one game of Go. Points are actions of Go on a board of its size.
struct SgfGame {
  struct Step {
    enum class Kind : uint8_t {
      kMove,
      kSetStone,  // kNobody's empties the point.
      kSetMover,
    };
    Kind kind = Kind::kMove;
    Player player = 0;
    Action action = 0;
  };

  int size = 19;
  std::optional<float> komi;
  // As written, such as "W+R". Empty if there is none.
  std::string result;
  std::vector<Step> steps;
};

// Each game of an SGF collection, or what is wrong with it. Text between games is ignored.
std::vector<absl::StatusOr<SgfGame>> ReadSgf(std::string_view text);

}  // namespace agon
