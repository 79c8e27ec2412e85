#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "nn/checkpoint.h"
#include "search/search.h"

namespace agon {

// A network that guides a search in a game with turns. Its graph reads the game's encoding, has no
// GRU, and has two outputs: the policy, and ValueCount values from before their tanh. It may
// also have an ownership output.
struct BoardModel : Network {
  std::shared_ptr<const Game> game;
  int64_t generation = 0;
  int64_t steps = 0;
  // Only of a model that a NashConv retry trained.
  TrainingHistory history;
  // The search that it was trained and promoted with. Only c_puct and first_play_reduction are
  // kept. None if the file does not say.
  std::optional<SearchOptions> search;

  static BoardModel Untrained(std::shared_ptr<const Game> game, Graph graph, uint64_t seed);

  // How it plays, with this many simulations a move.
  SearchOptions SearchWith(int simulations) const;
};

// Equal models give equal bytes.
std::string SerializeBoardModel(const BoardModel& model);

// Refuses what ParseCheckpoint does, other rules, and a graph that does not fit the game.
absl::StatusOr<BoardModel> ParseBoardModel(std::string_view bytes);

// Whether it is one of Agon's files, but no board game's.
bool IsOfAnotherKind(std::string_view bytes);

}  // namespace agon
