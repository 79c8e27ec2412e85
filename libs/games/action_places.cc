#include "games/action_places.h"

#include <algorithm>
#include <set>

#include "agon/rng.h"
#include "games/chance.h"

namespace agon {
namespace {

constexpr int kSampledMoves = 300;
// A stone may be captured at once, and leave its cell empty.
constexpr double kLeastShareFilled = 0.9;

// What one cell's planes hold.
using Look = std::vector<uint8_t>;

class Looks {
 public:
  Looks(const GameInfo& info, const State& state)
      : planes_(info.planes), encoding_(info.encoding_size()) {
    state.Encode(encoding_);
  }

  Look At(int cell) const {
    const auto planes = std::span(encoding_).subspan(cell * planes_, planes_);
    return {planes.begin(), planes.end()};
  }

 private:
  size_t planes_;
  std::vector<uint8_t> encoding_;
};

// Whether, after action i, cell i looks like no cell whose action was legal.
bool ActionsFillTheirCells(const Game& game) {
  const GameInfo& info = game.info();
  const int cells = info.rows * info.columns;
  std::set<Look> open;
  std::vector<Look> played;
  Rng rng(0);
  std::unique_ptr<State> state = game.NewState();
  for (int move = 0; move < kSampledMoves; ++move) {
    const Action action = RandomMove(*state, rng);
    if (action < cells) open.insert(Looks(info, *state).At(action));
    state->Play(action);
    if (state->outcome()) {
      state = game.NewState();
    } else if (action < cells && !ChanceMoves(*state)) {
      played.push_back(Looks(info, *state).At(action));
    }
  }
  const auto filled =
      std::ranges::count_if(played, [&](const Look& look) { return !open.contains(look); });
  return static_cast<double>(filled) > kLeastShareFilled * static_cast<double>(played.size());
}

}  // namespace

std::vector<ActionPlace> PlacesInOrder(int cells, int num_actions) {
  std::vector<ActionPlace> places(num_actions);
  for (int cell = 0; cell < cells; ++cell) places[cell].cell = cell;
  return places;
}

std::vector<ActionPlace> FindActionPlaces(const Game& game) {
  const GameInfo& info = game.info();
  if (!info.action_places.empty()) return info.action_places;
  const int cells = info.rows * info.columns;
  // Such as a pass, and a swap of colours.
  constexpr int kMostOffBoard = 2;
  const bool could_be = info.num_actions >= cells && info.num_actions <= cells + kMostOffBoard;
  if (!could_be || !ActionsFillTheirCells(game)) return {};
  return PlacesInOrder(cells, info.num_actions);
}

}  // namespace agon
