#include <cstdlib>

#include "absl/strings/str_format.h"
#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

using grid::Cell;

constexpr int kAgents = 4;
constexpr int kRows = 18;
constexpr int kColumns = 24;
constexpr int kCells = kRows * kColumns;
constexpr int kApples = 64;
constexpr int kZapLength = 3;
constexpr uint8_t kCooldown = 2;
constexpr uint8_t kStepsAway = 4;
// By the live apples nearby.
constexpr std::array kRegrowthProbabilities = {0.0, 0.001, 0.005, 0.025};

enum Plane : uint8_t { kEaten, kAgent, kSelf, kBeam, kFacing };
constexpr int kPlanes = kFacing + 4;
// Each is followed by the same atom for the other agents.
enum Atom : uint8_t { kAte = 0, kZapped = kAgents };

struct HarvestState {
  std::array<Cell, kAgents> cells;
  std::array<uint8_t, kAgents> facings{};
  std::array<uint8_t, kAgents> zap_timers{};
  std::array<uint8_t, kAgents> steps_away{};
  std::array<bool, kAgents> has_eaten{};
  std::array<bool, kAgents> was_zapped{};
  std::array<bool, kApples> eaten{};
  grid::CellSet<kCells> beams;
};

int IndexOf(Cell cell) { return cell.row * kColumns + cell.column; }
int LeftHalf(int column) { return std::min(column, kColumns - 1 - column); }

bool IsWall(Cell cell) {
  const int c = LeftHalf(cell.column);
  if (cell.row <= 0 || cell.row >= kRows - 1 || c <= 0) return true;
  if (cell.row == 7 || cell.row == 10 || cell.row == 12) return c == 11;
  return (cell.row == 9 && c >= 7) || (cell.row == 11 && c != 10) || (cell.row == 13 && c >= 3);
}

bool IsAppleSite(Cell cell) {
  const int c = LeftHalf(cell.column);
  const auto near = [&](int row, int column) {
    return std::abs(cell.row - row) + std::abs(c - column) <= 2;
  };
  return !IsWall(cell) && (cell.row + c <= 4 || near(3, 8) || near(8, 3));
}

bool IsOuterSpawn(Cell cell) {
  return !IsWall(cell) && cell.row >= 14 && cell.row + LeftHalf(cell.column) >= 17;
}

WorldInfo Describe() {
  WorldInfo info{.family = "harvest",
                 .rules_version = 1,
                 .actions = std::vector(kAgents, grid::FacingActions({"zap"})),
                 .atoms = std::vector<std::string>(2 * kAgents),
                 .observation_size = kPlanes * kCells + 1,
                 .horizon = 1000};
  constexpr std::array kThresholds = {0.8, 0.7, 0.3, 0.2};
  for (int i = 0; i < kAgents; ++i) {
    info.atoms[kAte + i] = absl::StrFormat("apple_%d", i);
    info.atoms[kZapped + i] = absl::StrFormat("zapped_%d", i);
    info.objectives.push_back(
        absl::StrFormat("P >= %g [G !zapped_%d & F apple_%d]", kThresholds[i], i, i));
  }
  return info;
}

class Harvest final : public WorldOf<HarvestState> {
 public:
  Harvest() : WorldOf(Describe()) {
    for (int i = 0; i < kCells; ++i) {
      const Cell cell = Cell::At(i / kColumns, i % kColumns);
      if (IsAppleSite(cell)) apples_.push_back(cell);
      if (IsOuterSpawn(cell)) outer_spawns_.push_back(cell);
    }
    for (int a = 0; a < kApples; ++a) {
      for (int b = 0; b < kApples; ++b) {
        const int rows = apples_[a].row - apples_[b].row;
        const int columns = apples_[a].column - apples_[b].column;
        if (a != b && rows * rows + columns * columns <= 4) neighbours_[a].push_back(b);
      }
    }
  }

  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return {-1, 1}; }

 private:
  HarvestState Start(Chance& chance) const override {
    HarvestState state;
    std::vector<Cell> inner = {{7, 7}, {7, 16}};
    std::vector<Cell> outer = outer_spawns_;
    for (int i = 0; i < kAgents; ++i) {
      state.cells[i] = grid::DrawSpawn(i < 2 ? inner : outer, chance);
      state.facings[i] = static_cast<uint8_t>(chance.Pick(4));
    }
    return state;
  }

  Effects Advance(HarvestState& state, std::span<const int> actions,
                  Chance& chance) const override {
    Effects effects;
    Respawn(state, chance);
    for (int i = 0; i < kAgents; ++i) state.facings[i] = grid::Turn(state.facings[i], actions[i]);
    state.beams = {};
    for (int i = 0; i < kAgents; ++i) {
      const bool wanted = actions[i] == grid::kZap && state.steps_away[i] == 0;
      if (grid::Fire(wanted, state.zap_timers[i], kCooldown)) Zap(state, i, effects);
    }
    std::array<Cell, kAgents> targets = state.cells;
    for (int i = 0; i < kAgents; ++i) {
      const Cell target = state.cells[i] + grid::MoveOffset(state.facings[i], actions[i]);
      if (!IsWall(target)) targets[i] = target;
    }
    grid::MoveTogether(state.cells, targets);
    Eat(state, effects);
    Regrow(state, chance);
    return effects;
  }

  void Respawn(HarvestState& state, Chance& chance) const {
    for (int i = 0; i < kAgents; ++i) {
      if (state.steps_away[i] == 0) continue;
      if (--state.steps_away[i] > 0) continue;
      std::vector<Cell> free = outer_spawns_;
      std::erase_if(free, [&](Cell cell) { return grid::AgentAt(state.cells, cell).has_value(); });
      state.cells[i] = grid::DrawSpawn(free, chance);
      state.facings[i] = static_cast<uint8_t>(chance.Pick(4));
    }
  }

  static void Zap(HarvestState& state, int agent, Effects& effects) {
    grid::CastZap(state.cells[agent], state.facings[agent], kZapLength, [&](Cell cell) {
      if (IsWall(cell)) return false;
      state.beams.Add(IndexOf(cell));
      const std::optional<int> victim = grid::AgentAt(state.cells, cell);
      if (!victim) return true;
      state.cells[*victim] = grid::kNowhere;
      state.steps_away[*victim] = kStepsAway;
      effects.Set(kZapped + *victim);
      if (!std::exchange(state.was_zapped[*victim], true)) effects.rewards[*victim] = -1;
      return false;
    });
  }

  void Eat(HarvestState& state, Effects& effects) const {
    for (int i = 0; i < kAgents; ++i) {
      const size_t apple = std::ranges::find(apples_, state.cells[i]) - apples_.begin();
      if (apple == kApples || std::exchange(state.eaten[apple], true)) continue;
      effects.Set(kAte + i);
      if (!std::exchange(state.has_eaten[i], true) && !state.was_zapped[i]) effects.rewards[i] = 1;
    }
  }

  void Regrow(HarvestState& state, Chance& chance) const {
    const std::array<bool, kApples> before = state.eaten;
    for (int apple = 0; apple < kApples; ++apple) {
      if (!before[apple]) continue;
      const size_t live =
          std::ranges::count_if(neighbours_[apple], [&](int b) { return !before[b]; });
      if (live > 0 && chance.Happens(kRegrowthProbabilities[std::min<size_t>(live, 3)])) {
        state.eaten[apple] = false;
      }
    }
  }

  void Encode(const HarvestState& state, int agent, Features& features) const override {
    grid::EncodeReadiness(kPlanes * kCells, state.zap_timers[agent], kCooldown, features);
    if (state.steps_away[agent] > 0) return;
    const auto mark = [&](int plane, Cell cell) {
      features.push_back({plane * kCells + IndexOf(cell)});
    };
    for (int apple = 0; apple < kApples; ++apple) {
      if (state.eaten[apple]) mark(kEaten, apples_[apple]);
    }
    for (int i = 0; i < kAgents; ++i) {
      if (state.steps_away[i] > 0) continue;
      mark(kAgent, state.cells[i]);
      mark(kFacing + state.facings[i], state.cells[i]);
    }
    mark(kSelf, state.cells[agent]);
    state.beams.Encode(kBeam * kCells, features);
  }

  std::string Draw(const HarvestState& state) const override {
    return grid::DrawMap(kRows, kColumns, state.cells, [&](Cell cell) {
      if (IsWall(cell)) return '#';
      const size_t apple = std::ranges::find(apples_, cell) - apples_.begin();
      if (apple < kApples && !state.eaten[apple]) return '*';
      return state.beams.Has(IndexOf(cell)) ? '+' : '.';
    });
  }

  std::vector<Cell> apples_;
  std::vector<Cell> outer_spawns_;
  std::array<std::vector<int>, kApples> neighbours_;
};

}  // namespace

std::unique_ptr<World> MakeHarvest() { return std::make_unique<Harvest>(); }

}  // namespace agon
