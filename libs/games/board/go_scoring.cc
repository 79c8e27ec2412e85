#include "games/board/go_scoring.h"

#include <algorithm>

#include "agon/rng.h"
#include "games/board/go.h"

namespace agon {
namespace {

constexpr int kPlayouts = 400;
// Well above a half, since a stone on an open board, or in a seki, is lost about that often.
constexpr double kLeastShareLost = 0.7;
// With fewer stones, the game has hardly begun, and even a poor stone has room to live.
constexpr double kLeastShareTaken = 0.2;

class Grid {
 public:
  explicit Grid(int size) : size_(size) {}

  int points() const { return size_ * size_; }

  std::vector<Action> Sides(Action point) const {
    return Steps(point, {{0, 1}, {0, -1}, {1, 0}, {-1, 0}});
  }
  std::vector<Action> Corners(Action point) const {
    return Steps(point, {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}});
  }

 private:
  std::vector<Action> Steps(Action point, std::initializer_list<std::pair<int, int>> steps) const {
    std::vector<Action> reached;
    for (const auto& [up, right] : steps) {
      const int row = point / size_ + up;
      const int column = point % size_ + right;
      if (std::min(row, column) >= 0 && std::max(row, column) < size_) {
        reached.push_back(row * size_ + column);
      }
    }
    return reached;
  }

  int size_;
};

// An eye is false if the opponent holds two of its corners or, on the edge, one.
bool IsEye(const Grid& grid, const GoPosition& position, Action point, Player player) {
  const auto stone = [&](Action at) { return position.StoneAt(at); };
  const std::vector<Action> sides = grid.Sides(point);
  if (std::ranges::count(sides, player, stone) < std::ssize(sides)) return false;
  const std::vector<Action> corners = grid.Corners(point);
  return std::ranges::count(corners, 1 - player, stone) < (corners.size() == 4 ? 2 : 1);
}

void PlayOutKeepingEyes(const Grid& grid, State& state, Rng& rng) {
  std::vector<Action> moves;
  while (!state.outcome()) {
    state.LegalActions(moves);
    Action chosen = moves.back();  // The pass.
    for (moves.pop_back(); !moves.empty(); moves.pop_back()) {
      std::swap(moves.back(), moves[rng.Below(moves.size())]);
      if (IsEye(grid, GoPosition::Of(state), moves.back(), state.mover())) continue;
      chosen = moves.back();
      break;
    }
    state.Play(chosen);
  }
}

std::vector<Action> ChainAt(const Grid& grid, const GoPosition& position, Action point) {
  std::vector<Action> chain = {point};
  for (size_t i = 0; i < chain.size(); ++i) {
    for (const Action next : grid.Sides(chain[i])) {
      if (position.StoneAt(next) == position.StoneAt(point) &&
          std::ranges::count(chain, next) == 0) {
        chain.push_back(next);
      }
    }
  }
  return chain;
}

}  // namespace

std::vector<Action> DeadStones(const Game& game, const State& position) {
  const Grid grid(game.info().rows);
  const std::unique_ptr<State> start = position.Clone();
  GoPosition& stones = GoPosition::Of(*start);
  stones.AvoidSuicide();
  int taken = 0;
  for (Action point = 0; point < grid.points(); ++point)
    taken += stones.StoneAt(point) == kNobody ? 0 : 1;
  if (taken < kLeastShareTaken * grid.points()) return {};

  std::vector<int> times_lost(grid.points());
  std::vector<Player> owners(grid.points());
  Rng rng(0);
  for (int playout = 0; playout < kPlayouts; ++playout) {
    stones.SetMover(1 - start->mover());
    const std::unique_ptr<State> state = start->Clone();
    PlayOutKeepingEyes(grid, *state, rng);
    state->Owners(owners);
    for (Action point = 0; point < grid.points(); ++point) {
      times_lost[point] += owners[point] == 1 - stones.StoneAt(point) ? 1 : 0;
    }
  }
  std::vector<Action> dead;
  for (Action point = 0; point < grid.points(); ++point) {
    if (stones.StoneAt(point) == kNobody) continue;
    const std::vector<Action> chain = ChainAt(grid, stones, point);
    double lost = 0;
    for (const Action stone : chain) lost += times_lost[stone];
    if (lost > kLeastShareLost * kPlayouts * static_cast<double>(chain.size()))
      dead.push_back(point);
  }
  return dead;
}

std::unique_ptr<State> WithoutDeadStones(const Game& game, const State& position) {
  std::unique_ptr<State> state = position.Clone();
  for (const Action point : DeadStones(game, position))
    GoPosition::Of(*state).SetStone(point, kNobody);
  return state;
}

}  // namespace agon
