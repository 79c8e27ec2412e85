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

// How a finished game went for the person in `seat`.
std::string Verdict(const Game& game, const State& state, Player seat);

// What a person has typed, as a legal move. An error gives away nothing that is hidden.
absl::StatusOr<Action> LegalMove(const Game& game, const State& state, std::string_view word);

}  // namespace agon
