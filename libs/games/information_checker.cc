#include "games/information_checker.h"

#include <utility>

#include "base/status.h"

namespace agon {

absl::Status InformationChecker::Check(const State& state, const std::vector<Action>& legal,
                                       const std::vector<uint8_t>& encoding, Action action) {
  const Player player = state.mover();
  const std::string key = state.InformationState(player);
  AGON_RETURN_IF_ERROR(
      Require(!key.empty(), "with hidden information, the mover needs an InformationState"));
  const Knowledge now = {.legal = legal,
                         .encoding = encoding,
                         .observation = state.Observation(player),
                         .last_choice = std::exchange(last_choices_[player], {key, action})};
  const Knowledge& earlier = by_information_state_[player].try_emplace(key, now).first->second;
  AGON_RETURN_IF_ERROR(Require(now.last_choice == earlier.last_choice,
                               "the information state forgets what the player knew or did"));
  AGON_RETURN_IF_ERROR(
      Require(now.legal == earlier.legal, "the legal actions differ within one information state"));
  AGON_RETURN_IF_ERROR(Require(now.encoding == earlier.encoding,
                               "Encode shows more than the information state holds"));
  return Require(now.observation == earlier.observation,
                 "Observation shows more than the information state holds");
}

}  // namespace agon
