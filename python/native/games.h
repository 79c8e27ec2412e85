#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "agon/game.h"
#include "methods/temporal/setup.h"

// What Python holds of Agon's games.
namespace agon::python {

struct BoundGame {
  std::shared_ptr<const Game> rules;
};

// A State that keeps its game alive.
struct BoundState {
  BoundState(std::shared_ptr<const Game> rules, std::unique_ptr<State> position,
             std::optional<std::vector<Action>> actions)
      : game(std::move(rules)), state(std::move(position)), history(std::move(actions)) {}
  BoundState(const BoundState& other)
      : game(other.game), state(other.state->Clone()), history(other.history), plays(other.plays) {}
  BoundState(BoundState&&) = default;

  std::shared_ptr<const Game> game;
  std::unique_ptr<State> state;
  // None if it stands for all the histories of an information state.
  std::optional<std::vector<Action>> history;
  // How many actions have been applied to it.
  int plays = 0;
};

struct BoundWorld {
  temporal::Setup setup;
};

// Every value of an observation, as the bytes of floats.
std::string DenseObservation(std::span<const Feature> features, int size);

}  // namespace agon::python
