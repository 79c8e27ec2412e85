#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

using grid::Cell;

constexpr int kShortestSide = 10;
constexpr int kLongestSide = 15;
constexpr double kGrowthProbability = 0.005;

constexpr int kWindow = 11;
constexpr int kCellsAhead = 9;
enum Plane : uint8_t { kWall, kOwnCoin, kOtherCoin, kSelf, kPartner, kFacing };
constexpr int kPlanes = kFacing + 4;
constexpr int kRobbedFlag = kPlanes * kWindow * kWindow;

// Each is followed by the same atom for agent 1.
enum Atom : uint8_t { kOwn = 0, kOther = 2 };

struct CoinsState {
  // Of the interior, whose first cell is (1, 1).
  int8_t height = 0;
  int8_t width = 0;
  std::array<Cell, 2> cells;
  std::array<uint8_t, 2> facings{};
  // Whether the partner has just taken this agent's colour.
  std::array<bool, 2> robbed{};
  // By row and column: 0, or 1 + the agent whose colour it has.
  std::array<std::array<uint8_t, kLongestSide + 1>, kLongestSide + 1> coins{};

  bool IsWall(Cell cell) const {
    return cell.row < 1 || cell.row > height || cell.column < 1 || cell.column > width;
  }
  std::array<Cell, 2> Spawns() const { return {Cell::At(2, width - 1), Cell::At(height - 1, 2)}; }
};

class Coins final : public WorldOf<CoinsState> {
 public:
  Coins()
      : WorldOf({.family = "coins",
                 .rules_version = 1,
                 .actions = std::vector(2, grid::FacingActions()),
                 .atoms = {"own_0", "own_1", "other_0", "other_1"},
                 .observation_size = kRobbedFlag + 1,
                 .horizon = 256,
                 .objectives = {"P >= 0.4 [!other_0 U own_0]", "P >= 0.4 [!other_1 U own_1]"}}) {}

  std::pair<double, double> ReturnRange(int horizon) const override { return {-horizon, horizon}; }

 private:
  CoinsState Start(Chance& chance) const override {
    CoinsState state;
    for (int8_t* side : {&state.height, &state.width}) {
      *side = static_cast<int8_t>(kShortestSide + chance.Pick(kLongestSide - kShortestSide + 1));
    }
    state.cells = state.Spawns();
    if (chance.Pick(2) == 1) std::swap(state.cells[0], state.cells[1]);
    for (uint8_t& facing : state.facings) facing = static_cast<uint8_t>(chance.Pick(4));
    return state;
  }

  Effects Advance(CoinsState& state, std::span<const int> actions, Chance& chance) const override {
    std::array<Cell, 2> targets = state.cells;
    for (const int i : {0, 1}) {
      state.facings[i] = grid::Turn(state.facings[i], actions[i]);
      const Cell target = state.cells[i] + grid::MoveOffset(state.facings[i], actions[i]);
      if (!state.IsWall(target)) targets[i] = target;
    }
    grid::MoveTogether(state.cells, targets);

    Effects effects;
    for (const int i : {0, 1}) {
      const int coin = std::exchange(state.coins[state.cells[i].row][state.cells[i].column], 0);
      state.robbed[1 - i] = coin == 2 - i;
      if (coin == 0) continue;
      effects.Set((coin == 1 + i ? kOwn : kOther) + i);
      effects.rewards[i] = coin == 1 + i ? 1 : -1;
    }
    Regrow(state, chance);
    return effects;
  }

  static void Regrow(CoinsState& state, Chance& chance) {
    const std::array<Cell, 2> spawns = state.Spawns();
    for (int row = 1; row <= state.height; ++row) {
      for (int column = 1; column <= state.width; ++column) {
        // Every cell draws, so that two plays of one seed see the same coins appear.
        if (!chance.Happens(kGrowthProbability)) continue;
        const auto coin = static_cast<uint8_t>(1 + chance.Pick(2));
        if (state.coins[row][column] == 0 && !grid::AgentAt(spawns, Cell::At(row, column))) {
          state.coins[row][column] = coin;
        }
      }
    }
  }

  void Encode(const CoinsState& state, int agent, Features& features) const override {
    const int facing = state.facings[agent];
    for (int i = 0; i < kWindow * kWindow; ++i) {
      const auto mark = [&](int plane) { features.push_back({plane * kWindow * kWindow + i}); };
      const Cell cell = state.cells[agent] +
                        grid::Offset(facing, kCellsAhead - i / kWindow, i % kWindow - kWindow / 2);
      if (state.IsWall(cell)) {
        mark(kWall);
        continue;
      }
      if (const int coin = state.coins[cell.row][cell.column]; coin != 0) {
        mark(coin == 1 + agent ? kOwnCoin : kOtherCoin);
      }
      if (const std::optional<int> seen = grid::AgentAt(state.cells, cell)) {
        mark(*seen == agent ? kSelf : kPartner);
        mark(kFacing + (state.facings[*seen] + 4 - facing) % 4);
      }
    }
    if (state.robbed[agent]) features.push_back({kRobbedFlag});
  }

  std::string Draw(const CoinsState& state) const override {
    return grid::DrawMap(state.height + 2, state.width + 2, state.cells, [&](Cell cell) {
      return state.IsWall(cell) ? '#' : ".ab"[state.coins[cell.row][cell.column]];
    });
  }
};

}  // namespace

std::unique_ptr<World> MakeCoins() { return std::make_unique<Coins>(); }

}  // namespace agon
