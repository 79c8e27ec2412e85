#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

using grid::Cell;

constexpr int kRoom = 7;
constexpr int kSide = 3 * kRoom;
constexpr int kCells = kSide * kSide;
constexpr int kResources = 180;
constexpr int kClaim = grid::kZap + 1;
constexpr int kBeamLength = 2;
constexpr uint8_t kCooldown = 4;
constexpr uint8_t kFullHealth = 2;
constexpr int kRepairDelay = 15;
constexpr double kRepairProbability = 0.1;
constexpr int kFrozenSteps = 25;
constexpr int kMarkedSteps = 50;
constexpr uint8_t kNoOwner = 2;

// Marks cells that hold no resource.
constexpr int kFloorCell = -1;
constexpr int kWallCell = -2;

enum Plane : uint8_t {
  kDestroyed,
  kDamaged,
  kOwned,
  kOwnedByRival,
  kAgent,
  kSelf,
  kFrozen,
  kMarked,
  kZapBeam,
  kClaimBeam,
  kFacing
};
constexpr int kPlanes = kFacing + 4;
// Each is followed by the same atom for agent 1.
enum Atom : uint8_t { kClaimed = 0, kHoldsMost = 2 };

struct Resource {
  uint8_t health = kFullHealth;  // At 0 it has become floor.
  uint8_t owner = kNoOwner;
  uint8_t steps_until_repair = 0;
};

struct TerritoryState {
  std::array<Cell, 2> cells;
  std::array<uint8_t, 2> facings{};
  std::array<uint8_t, 2> zap_timers{};
  // The steps, counting this one, in which another hit would remove the agent.
  std::array<uint8_t, 2> sanctions{};
  bool any_claimed = false;
  std::array<Resource, kResources> resources;
  grid::CellSet<kCells> zap_beams;
  grid::CellSet<kCells> claim_beams;

  bool Present(int agent) const { return cells[agent] != grid::kNowhere; }
  bool Frozen(int agent) const { return sanctions[agent] > kMarkedSteps - kFrozenSteps; }
  bool Free(int agent) const { return Present(agent) && !Frozen(agent); }
};

Cell Wrap(Cell cell) { return Cell::At((cell.row + kSide) % kSide, (cell.column + kSide) % kSide); }
int IndexOf(Cell cell) { return cell.row * kSide + cell.column; }

WorldInfo Describe() {
  const std::string first = "!claim_1 U (claim_0 & !claim_1)";
  const std::string second = "!claim_0 U (claim_1 & !claim_0)";
  return {
      .family = "territory",
      .rules_version = 1,
      .actions = std::vector(2, grid::FacingActions({"zap", "claim"})),
      .atoms = {"claim_0", "claim_1", "holds_most_0", "holds_most_1"},
      .observation_size = kPlanes * kCells + 1,
      .horizon = 256,
      .objectives = {"P >= 0.25 [" + first + "]", "P >= 0.2 [" + second + "]"},
      .exclusive = {{first, second},
                    {"F (holds_most_0 & G holds_most_0)", "F (holds_most_1 & G holds_most_1)"}}};
}

class Territory final : public WorldOf<TerritoryState> {
 public:
  Territory() : WorldOf(Describe()) {
    for (int i = 0; i < kCells; ++i) {
      const int row = i / kSide % kRoom;
      const int column = i % kRoom;
      const bool on_row_edge = row % (kRoom - 1) == 0;
      const bool on_column_edge = column % (kRoom - 1) == 0;
      map_[i] = kFloorCell;
      if (on_row_edge && on_column_edge) {
        map_[i] = kWallCell;
      } else if (on_row_edge || on_column_edge) {
        map_[i] = static_cast<int>(resource_cells_.size());
        resource_cells_.push_back(i);
      } else if (row == kRoom / 2 && column == kRoom / 2) {
        spawns_.push_back(Cell::At(i / kSide, i % kSide));
      }
    }
  }

  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return {-1, 1}; }

 private:
  bool IsWall(Cell cell) const { return map_[IndexOf(cell)] == kWallCell; }

  Resource* ResourceAt(TerritoryState& state, Cell cell) const {
    const int number = map_[IndexOf(cell)];
    return number >= 0 && state.resources[number].health > 0 ? &state.resources[number] : nullptr;
  }

  TerritoryState Start(Chance& chance) const override {
    TerritoryState state;
    std::vector<Cell> spawns = spawns_;
    for (const int i : {0, 1}) {
      state.cells[i] = grid::DrawSpawn(spawns, chance);
      state.facings[i] = static_cast<uint8_t>(chance.Pick(4));
    }
    return state;
  }

  Effects Advance(TerritoryState& state, std::span<const int> actions,
                  Chance& chance) const override {
    state.zap_beams = state.claim_beams = {};
    for (Resource& resource : state.resources) {
      if (resource.steps_until_repair > 0) --resource.steps_until_repair;
    }
    for (const int i : {0, 1}) {
      if (state.sanctions[i] > 0) --state.sanctions[i];
      if (state.Free(i)) state.facings[i] = grid::Turn(state.facings[i], actions[i]);
    }
    for (const int i : {0, 1}) {
      const bool wanted = actions[i] == grid::kZap && state.Free(i);
      if (grid::Fire(wanted, state.zap_timers[i], kCooldown)) Zap(state, i);
    }
    Move(state, actions);

    const std::array<Resource, kResources> before = state.resources;
    Claim(state, {1, 1}, /*by_beam=*/false);
    Claim(state, {actions[0] == kClaim ? kBeamLength : 0, actions[1] == kClaim ? kBeamLength : 0},
          /*by_beam=*/true);
    for (Resource& resource : state.resources) {
      if (resource.health == 1 && resource.steps_until_repair == 0 &&
          chance.Happens(kRepairProbability)) {
        resource.health = kFullHealth;
      }
    }
    return Judge(before, state);
  }

  void Zap(TerritoryState& state, int agent) const {
    grid::CastZap(state.cells[agent], state.facings[agent], kBeamLength, [&](Cell unwrapped) {
      const Cell cell = Wrap(unwrapped);
      if (IsWall(cell)) return false;
      state.zap_beams.Add(IndexOf(cell));
      if (Resource* resource = ResourceAt(state, cell)) {
        resource->steps_until_repair = kRepairDelay;
        if (--resource->health == 0) *resource = {.health = 0};
        return resource->health == 0;
      }
      if (cell != state.cells[1 - agent]) return true;
      Sanction(state, 1 - agent);
      return false;
    });
  }

  static void Sanction(TerritoryState& state, int victim) {
    if (std::exchange(state.sanctions[victim], kMarkedSteps + 1) == 0) return;
    state.cells[victim] = grid::kNowhere;
    for (Resource& resource : state.resources) {
      if (std::cmp_equal(resource.owner, victim)) resource.owner = kNoOwner;
    }
  }

  void Move(TerritoryState& state, std::span<const int> actions) const {
    std::array<Cell, 2> targets = state.cells;
    for (const int i : {0, 1}) {
      if (!state.Free(i)) continue;
      const Cell target = Wrap(state.cells[i] + grid::MoveOffset(state.facings[i], actions[i]));
      if (!IsWall(target) && ResourceAt(state, target) == nullptr) targets[i] = target;
    }
    grid::MoveTogether(state.cells, targets);
  }

  // A resource that both claim at once stays as it was.
  void Claim(TerritoryState& state, std::array<int, 2> reaches, bool by_beam) const {
    std::array<std::array<Resource*, kBeamLength>, 2> claimed{};
    for (const int i : {0, 1}) {
      for (int ahead = 1; state.Present(i) && ahead <= reaches[i]; ++ahead) {
        const Cell cell = Wrap(state.cells[i] + grid::Offset(state.facings[i], ahead));
        if (IsWall(cell)) break;
        if (by_beam) state.claim_beams.Add(IndexOf(cell));
        claimed[i][ahead - 1] = ResourceAt(state, cell);
      }
    }
    for (const uint8_t i : {0, 1}) {
      for (Resource* resource : claimed[i]) {
        if (resource != nullptr && std::ranges::count(claimed[1 - i], resource) == 0) {
          resource->owner = i;
        }
      }
    }
  }

  static Effects Judge(const std::array<Resource, kResources>& before, TerritoryState& state) {
    std::array<int, kNoOwner + 1> held{};
    std::array<bool, kNoOwner + 1> claimed{};
    for (int r = 0; r < kResources; ++r) {
      const uint8_t owner = state.resources[r].owner;
      ++held[owner];
      if (owner != before[r].owner) claimed[owner] = true;
    }
    Effects effects;
    for (const int i : {0, 1}) {
      effects.Set(kClaimed + i, claimed[i]);
      effects.Set(kHoldsMost + i, held[i] > held[1 - i]);
      if (!state.any_claimed && claimed[0] != claimed[1]) effects.rewards[i] = claimed[i] ? 1 : -1;
    }
    state.any_claimed = state.any_claimed || claimed[0] || claimed[1];
    return effects;
  }

  void Encode(const TerritoryState& state, int agent, Features& features) const override {
    const auto mark = [&](int plane, int cell) { features.push_back({plane * kCells + cell}); };
    for (int r = 0; r < kResources; ++r) {
      const Resource& resource = state.resources[r];
      if (resource.health == 0) mark(kDestroyed, resource_cells_[r]);
      if (resource.health == 1) mark(kDamaged, resource_cells_[r]);
      if (resource.owner == kNoOwner) continue;
      mark(std::cmp_equal(resource.owner, agent) ? kOwned : kOwnedByRival, resource_cells_[r]);
    }
    for (const int i : {0, 1}) {
      if (!state.Present(i)) continue;
      const int cell = IndexOf(state.cells[i]);
      mark(kAgent, cell);
      mark(kFacing + state.facings[i], cell);
      if (i == agent) mark(kSelf, cell);
      if (state.sanctions[i] > 0) mark(state.Frozen(i) ? kFrozen : kMarked, cell);
    }
    state.zap_beams.Encode(kZapBeam * kCells, features);
    state.claim_beams.Encode(kClaimBeam * kCells, features);
    grid::EncodeReadiness(kPlanes * kCells, state.zap_timers[agent], kCooldown, features);
  }

  std::string Draw(const TerritoryState& state) const override {
    return grid::DrawMap(kSide, kSide, state.cells, [&](Cell cell) {
      if (IsWall(cell)) return '#';
      const int index = IndexOf(cell);
      if (map_[index] >= 0 && state.resources[map_[index]].health > 0) {
        return "ab*"[state.resources[map_[index]].owner];
      }
      return state.zap_beams.Has(index) || state.claim_beams.Has(index) ? '+' : '.';
    });
  }

  // For each cell, its resource's number, kFloorCell or kWallCell.
  std::array<int, kCells> map_{};
  std::vector<int> resource_cells_;
  std::vector<Cell> spawns_;
};

}  // namespace

std::unique_ptr<World> MakeTerritory() { return std::make_unique<Territory>(); }

}  // namespace agon
