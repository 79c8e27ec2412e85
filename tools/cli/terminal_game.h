#pragma once

#include <memory>
#include <string>

#include "play/contestant.h"
#include "play/engine.h"

namespace agon {

// What a person plays against.
class Opponent {
 public:
  virtual ~Opponent() = default;

  virtual const Game& game() const = 0;
  virtual std::shared_ptr<Policy> PolicyFor(Player seat) = 0;
  // The move that it would play in the person's place, with any remark.
  virtual std::string Hint(Turn& turn) = 0;
  // What follows the name of a move that one of its policies has just made.
  virtual std::string RemarkOn(Policy& /*chooser*/) const { return ""; }
};

std::unique_ptr<Opponent> AsOpponent(std::shared_ptr<Engine> engine);
// For a model of a game with turns that does not search.
std::unique_ptr<Opponent> AsOpponent(std::shared_ptr<const TrainedModel> model);

// Lets a person play in `seat`, against the opponent in every other. In a game with hidden
// information, it shows only that seat's observations. Returns the last position, which is
// unfinished if the person quit.
std::unique_ptr<State> PlayInTerminal(Opponent& opponent, Player seat, uint64_t seed);

}  // namespace agon
