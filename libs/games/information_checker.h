#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "agon/game.h"

namespace agon {

// The part of the conformance suite for hidden information. Wherever it meets an information state
// again, all that the player knows must be the same.
class InformationChecker {
 public:
  void StartGame() { last_choices_ = {}; }

  // Call it for each move of a player, before `action` is played.
  absl::Status Check(const State& state, const std::vector<Action>& legal,
                     const std::vector<uint8_t>& encoding, Action action);

 private:
  struct Choice {
    std::string information_state;
    Action action = 0;

    bool operator==(const Choice&) const = default;
  };

  struct Knowledge {
    std::vector<Action> legal;
    std::vector<uint8_t> encoding;
    std::string observation;
    Choice last_choice;
  };

  PerPlayer<Choice> last_choices_;
  PerPlayer<std::map<std::string, Knowledge>> by_information_state_;
};

}  // namespace agon
