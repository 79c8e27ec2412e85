#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "agon/game.h"
#include "agon/world.h"
#include "base/status.h"
#include "plugins/python/host.h"

namespace agon::python {

// Registers each game that `description`, from agon._host, lists. See RegisterGame for `yields`.
absl::Status RegisterHostedGames(const std::string& description, const std::shared_ptr<Host>& host,
                                 bool yields);

// One of a host's games.
struct Hosted {
  std::shared_ptr<Host> host;
  int index = 0;

  Answer Ask(Question question, std::span<const int32_t> actions, int32_t argument = 0) const {
    return python::Ask(*host, index, question, actions, argument);
  }
};

// Their functions throw what the rules in Python raise, with its traceback.
std::unique_ptr<Game> MakeHostedGame(Hosted rules, GameInfo info,
                                     std::shared_ptr<const std::vector<std::string>> action_names);
std::unique_ptr<World> MakeHostedWorld(Hosted rules, WorldInfo info,
                                       std::pair<double, double> return_range);

// The actions that lead to a state of a hosted game. Null for any other state.
const std::vector<Action>* HistoryIfHosted(const State& state);

}  // namespace agon::python
